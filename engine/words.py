"""Words as the guards and the alignment see them."""

import re
from functools import cache, lru_cache
from typing import Any

WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")
REPEAT_SHARE = 0.6
_FUNCTION_WORDS = frozenset(
    """
    a about after again against all also am an and any are as at be because been before being
    between both but by can could d did do does doing down during each for from had has have having
    he her here hers him his how i if in into is it its just ll m may me might more most must my no
    nor not now of off on once only or other our out over own re s said say says she should so some
    such t than that the their them then there these they this those through to too under until up
    us ve very was we were what when where which while who whom whose why will with would you your
    """.split()  # noqa: SIM905
)


@cache
def _stemmer() -> Any:
    # NLTK takes over a second to import, and most pages and commands never stem a word.
    from nltk.stem.porter import PorterStemmer

    return PorterStemmer()


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    return str(_stemmer().stem(word))


def cased_words(text: str) -> list[str]:
    """Return the runs of letters and the numbers in `text`; `1,200.5` is one number."""
    return WORD.findall(text)


def words(text: str) -> list[str]:
    return cased_words(text.lower())


@lru_cache(maxsize=4096)
def content_stems(text: str) -> frozenset[str]:
    return frozenset(stem(word) for word in words(text) if word not in _FUNCTION_WORDS)


@lru_cache(maxsize=4096)
def stems(text: str) -> tuple[str, ...]:
    return tuple(map(stem, words(text)))


def says_the_same(first: str, second: str) -> bool:
    """Whether most content words of the shorter sentence are in the other."""
    ours, theirs = content_stems(first), content_stems(second)
    return first == second or len(ours & theirs) > REPEAT_SHARE * min(len(ours), len(theirs))
