"""Finds the document sentences that an extractive summary was made of."""

from collections.abc import Sequence

from rapidfuzz.distance import LCSseq

from engine.errors import SumprogError
from engine.metrics.rouge import rouge_l, tokens
from engine.program.tree import Program, used_sentences

MIN_SHARE_COPIED = 0.8


def extracted_sentences(
    sentences: Sequence[str], summary: Sequence[str], program: Program | None
) -> list[int]:
    """Another system's text may differ from ours in case, spacing and sentence boundaries."""
    if program:
        return used_sentences(program)
    found = set()
    for text in filter(tokens, summary):
        copied = [index for index, own in enumerate(sentences) if _is_inside(text, own)]
        if copied:
            found.add(max(copied, key=lambda index: rouge_l(sentences[index], text)))
        elif run := _run_that_spells(text, sentences):
            found.update(run)
        else:
            raise SumprogError(f"The extract '{text[:60]}' is not a sentence of the document.")
    if not found:
        raise SumprogError("The extractive run chose no sentence of this document.")
    return sorted(found)


def _is_inside(part: str, text: str) -> bool:
    return LCSseq.similarity(tokens(part), tokens(text)) >= MIN_SHARE_COPIED * len(tokens(part))


def _run_that_spells(text: str, sentences: Sequence[str]) -> list[int]:
    """Return the sentences that `text` joins, as it does when lowercase hid their boundaries."""
    inside = [
        at for at, own in enumerate(sentences) if len(tokens(own)) > 3 and _is_inside(own, text)
    ]
    length = sum(len(tokens(sentences[at])) for at in inside)
    return inside if length >= MIN_SHARE_COPIED * len(tokens(text)) else []
