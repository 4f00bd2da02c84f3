"""Whether a step's output is a whole, well-formed sentence."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from engine.search.tagging import tagged
from engine.search.word_classes import (
    ARTICLES,
    FORMS_OF_BE,
    NEEDS_MORE,
    NEEDS_OBJECT,
    NEEDS_VERB,
    SUBJECTS,
    SUBORDINATORS,
)
from engine.words import content_stems

_CONTRACTED_VERB = re.compile(r"\b(it|s?he|that|there)['’]s\b|n['’]t\b|['’](re|ve|ll|m)\b", re.I)
_BAD_MARKS = re.compile(r"""[,;:]["”]?[.,]|\.["”]\.|^\W*[,.;:)]""")
_WRONG_ARTICLE = re.compile(r"\b(?:[Aa]n [b-df-gj-np-tv-z]|a (?!one|eu)[aeio])[a-z]{2}")


def has_broken_marks(inputs: Sequence[str], output: str) -> bool:
    quotes = sum(map(output.count, '"“”'))
    return bool(_BAD_MARKS.search(output) or quotes % 2 or output.count("(") > output.count(")"))


def has_the_wrong_article(inputs: Sequence[str], output: str) -> bool:
    """As in "an day", from "an extra day"."""
    return any(found not in " ".join(inputs) for found in _WRONG_ARTICLE.findall(output))


def repeats_itself(inputs: Sequence[str], output: str) -> bool:
    """A fusion may name someone twice, but not say the same thing of them twice."""

    def counts(text: str) -> Counter[str]:
        content = [word for word in tagged(text) if content_stems(word.text)]
        pairs = (f"{first.stem} {second.stem}" for first, second in pairwise(content))
        single = (word.stem for word in content if len(inputs) == 1 or word.is_verb)
        return Counter([*pairs, *single])

    allowed = list(map(counts, inputs))
    return any(
        times > max(1, *(given[part] for given in allowed))
        for part, times in counts(output).items()
    )


def lacks_main_verb(inputs: Sequence[str], output: str) -> bool:
    """As in a lone "As the storm grew", or in either half of a fusion."""
    verbs = {word.stem for text in inputs for word in tagged(text) if word.is_verb}
    halves = output.split(", and ") if len(inputs) > 1 else [output]
    return not all(has_main_verb(half, verbs) for half in halves)


def lacks_subject(inputs: Sequence[str], output: str) -> bool:
    """As in "Exhumed the body", where the input had someone before the verb."""
    opening = [word.text for word in tagged(output)[:2]]
    return any(
        word.is_verb and word.tag != "VBG" and following.tag in ("DT", "PRP$")
        for text in inputs
        for word, following in pairwise(tagged(text)[1:])
        if [word.text, following.text] == opening
    )


def leaves_a_clause_open(inputs: Sequence[str], output: str) -> bool:
    """As in "asked whether the plan", or "told she would go"."""
    words = tagged(output)
    return any(
        (word.text in NEEDS_VERB and not any(later.is_verb for later in words[at:]))
        or (word.text in NEEDS_OBJECT and following.text in SUBJECTS | {"that"})
        for at, (word, following) in enumerate(pairwise(words))
    )


def splices_with_a_comma(inputs: Sequence[str], output: str) -> bool:
    """As in "They struggle, have no friends", from a list of three whose "and" was cut off."""
    head, comma, tail = output.rpartition(", ")
    last, first = tagged(tail), tagged(head)
    opens_with_verb = bool(last) and last[0].tag in ("VB", "VBP", "VBZ") and last[0].stem != "say"
    is_list = bool(comma) and opens_with_verb and " and " not in tail
    return is_list and "," not in head and any(word.is_verb for word in first)


def stops_short(inputs: Sequence[str], output: str) -> bool:
    last = tagged(output)[-1]
    if last.text in ("say", "says", "said"):
        return "," not in output and '"' not in output
    if any(word.text == last.text and word.pauses for text in inputs for word in tagged(text)):
        return False
    return last.text in NEEDS_MORE | NEEDS_OBJECT | FORMS_OF_BE or last.tag in ("PRP$", "MD")


def has_main_verb(text: str, verbs: set[str]) -> bool:
    """`verbs` are the inputs' stems, by which "posts" is known for a verb if they had "posted"."""
    words = tagged(text)
    is_subordinate = bool(words) and words[0].text in SUBORDINATORS
    for previous, word, following in zip(words, words[1:], [*words[2:], None], strict=False):
        is_subordinate = word.text in SUBORDINATORS or (is_subordinate and not previous.pauses)
        has_object = following and not word.pauses and following.tag in ("DT", "CD", "PRP$")
        is_verb = word.is_verb or (word.tag in ("NN", "NNS") and (word.stem in verbs or has_object))
        is_in_noun_phrase = previous.tag in ("IN", "PRP$", "JJ") or previous.text in ARTICLES
        is_in_noun_phrase &= word.tag not in ("MD", "VBP", "VBZ")
        is_finite = word.tag != "VBG" and previous.text != "to"
        is_finite &= not (word.tag == "VBN" and previous.text == "be")
        if is_verb and is_finite and not (is_in_noun_phrase or is_subordinate):
            return True
    return bool(_CONTRACTED_VERB.search(text))
