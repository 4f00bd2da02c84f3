"""Notices summaries that were paired with the wrong documents, as after a missing row."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, repeat, starmap
from typing import NamedTuple

REACH = 3
# In the share of a summary's words that a document has.
MUCH_BETTER = 0.3
FEWEST_WORDS = 2
# One summary may fit a neighbour by chance, unless it is this much of the run.
TELLING_SHARE = 0.2

_LONG_WORD = re.compile(r"\w{4,}")
_WHOLE_WORD = re.compile(r"\b\w+")


class Pair(NamedTuple):
    """`summary` is empty for a document that has none."""

    key: str
    document: Sequence[str]
    summary: Sequence[str]


class Slip(NamedTuple):
    """How many summaries fit a neighbour, with the first one's document and that neighbour."""

    summaries: int
    key: str
    better_key: str


class _Words:
    def __init__(self, key: str, document: Sequence[str], summary: Sequence[str]) -> None:
        self.key, self._text = key, " ".join(document).lower()
        self.summary = frozenset(_LONG_WORD.findall(" ".join(summary).lower()))
        self.telling_gain = max(MUCH_BETTER * len(self.summary), FEWEST_WORDS)

    @cached_property
    def document(self) -> frozenset[str]:
        return frozenset(_LONG_WORD.findall(self._text))

    def plainly_fits(self) -> bool:
        """Whether so few words are missing that no neighbour need be read. Most pairs are so."""
        missing = 0
        for word in self.summary:
            if f" {word} " not in self._text and not self._has(word):
                missing += 1
                if missing >= self.telling_gain:
                    return False
        return True

    def _has(self, word: str) -> bool:
        """Only the first place is tried, so the answer may be a wrong no."""
        start = self._text.find(word)
        whole = _WHOLE_WORD.match(self._text, start) if start >= 0 else None
        return whole is not None and whole[0] == word


def find_slip(pairs: Iterable[Pair]) -> Slip | None:
    """`pairs` are in the order of the corpus."""
    judged = slipped = 0
    first = first_of_two = previous = None
    for key, better_key in _better_neighbours(pairs):
        found = (key, better_key) if better_key is not None else None
        judged, slipped = judged + 1, slipped + bool(found)
        first = first or found
        first_of_two = first_of_two or (found and previous)
        previous = found
    example = first_of_two or (first if slipped >= TELLING_SHARE * judged else None)
    return Slip(slipped, *example) if example else None


def _better_neighbours(pairs: Iterable[Pair]) -> Iterator[tuple[str, str | None]]:
    nothing = _Words("", (), ())
    window = deque(repeat(nothing, 2 * REACH + 1), maxlen=2 * REACH + 1)
    for latest in chain(starmap(_Words, pairs), repeat(nothing, REACH)):
        window.append(latest)
        own = window[REACH]
        if len(own.summary) >= FEWEST_WORDS:
            yield own.key, None if own.plainly_fits() else _better_key(own, window)


def _better_key(own: _Words, window: Iterable[_Words]) -> str | None:
    best = max(window, key=lambda other: len(own.summary & other.document))
    gain = len(own.summary & best.document) - len(own.summary & own.document)
    return best.key if gain >= own.telling_gain else None
