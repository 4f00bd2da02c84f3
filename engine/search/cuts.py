"""Whether a step leaves out only parts of its inputs that a sentence can do without."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from engine.program.differences import origins
from engine.search.tagging import Word, tagged
from engine.search.word_classes import (
    COMPLETES_A_VERB,
    FORMS_OF_BE,
    NEEDS_OBJECT,
    OPTIONAL,
    SUBJECTS,
    SUBORDINATORS,
)
from engine.words import content_stems


class _Cut(NamedTuple):
    """The words that an output drops between two that it keeps. `after` is None at its end."""

    before: Word
    dropped: Sequence[Word]
    after: Word | None


def cuts_a_phrase(inputs: Sequence[str], output: str) -> bool:
    return not all(map(_is_clean, _cuts(inputs, output)))


def leaves_a_list_open(inputs: Sequence[str], output: str) -> bool:
    """As in "They sing, have bright wings", where the "and" went with the last item."""
    head, _, tail = output.rpartition(", ")
    opening = tagged(head)
    if not any(word.is_verb for word in opening) or opening[0].tag in ("IN", "VBG"):
        return False
    is_closed = (SUBORDINATORS | {"and", "but", "or"}) & {word.text for word in tagged(tail)}
    return not is_closed and any(
        cut.after is None and cut.dropped and cut.dropped[0].text in ("and", "or")
        for cut in _cuts(inputs, output)
    )


def _cuts(inputs: Sequence[str], output: str) -> Iterator[_Cut]:
    """Yield each place where the output leaves an input's wording to skip on, or to stop."""

    def spelt(words: Sequence[Word]) -> str:
        return " ".join(re.sub(r"\W", "_", word.stem) for word in words)

    given, made = list(map(tagged, inputs)), tagged(output)
    found = origins(list(map(spelt, given)), spelt(made))
    for word, here, there in zip(made, found, [*found[1:], None], strict=True):
        if here is None:
            continue
        rest = given[here.text][here.word + 1 :]
        if rest and content_stems(rest[0].text) & content_stems(output) and there is None:
            continue  # Moved, not dropped.
        if there and there.text == here.text and there.word > here.word:
            skipped = there.word - here.word - 1
            yield _Cut(given[here.text][here.word], rest[:skipped], rest[skipped])
        elif word.pauses:
            yield _Cut(given[here.text][here.word], rest, None)


def _is_clean(cut: _Cut) -> bool:
    """Whether the dropped words are an optional part. If the rest is true is the model's to say."""
    before, dropped, after = cut
    if not dropped:
        return True
    first = dropped[0]
    if first.text == "and" and before.tag == "NNP" and after and after.is_verb:
        return False  # "Letters between Charles and ministers are" would lose its second half.
    if _breaks_a_bond(cut):
        return False
    if before.pauses:
        return True
    if before.text in NEEDS_OBJECT and after and after.text != "whether":
        return after.is_noun
    if first.text in OPTIONAL or first.tag in ("RB", "VBG") or first.text.endswith("day"):
        return bool(after) or not (before.is_verb and first.text in ("that", "to"))
    if first.text == "of":
        return bool(after) and before.is_noun and dropped[-1].tag == "NNP"
    if before.is_noun and first.tag in ("VBN", "VBD") and dropped[-1].text not in FORMS_OF_BE:
        return not after or after.is_verb or after.tag == "IN"
    if after is None:
        return False
    if dropped[-1].text in FORMS_OF_BE or first.text in FORMS_OF_BE:
        return after.is_verb or after.text == "to"
    if after.is_verb:
        return before.is_noun or first.is_verb or first.is_modifier
    # What is left is to drop the first words of a phrase, and keep its noun.
    return after.is_noun or after.is_modifier


def _breaks_a_bond(cut: _Cut) -> bool:
    """Whether the dropped words look optional, but the words beside them need them."""
    before, dropped, after = cut
    first, last = dropped[0], dropped[-1]
    if after and after.is_verb and len(dropped) == 1 and first.text in SUBJECTS:
        return before.text not in ("and", "but")
    if after and after.is_verb and last.text in SUBJECTS | {"who"} and last is not first:
        return any(word.tag == "NNP" for word in dropped)  # The verb may be that other's.
    if after and after.tag == "CD" and last.text == "and":
        return any(word.tag == "CD" for word in dropped)  # "54 minutes and 14 seconds"
    if before.pauses:
        return False
    if (before.tag == "VBN" and first.text in COMPLETES_A_VERB) or (
        before.is_verb and first.text == "like"
    ):
        return True
    if before.tag == "VBN" and after is None and first.text in ("in", "according"):
        return True
    if before.is_noun and first.text == "that" and after is None:
        return len(dropped) > 1 and not dropped[1].is_verb  # "told CNN that"
    return before.is_noun and first.tag in ("PRP", "PRP$")
