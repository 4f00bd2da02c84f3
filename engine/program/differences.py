"""Which words a step kept, dropped and introduced."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

_PIECE = re.compile(r"\w+|\W+")

Change = Literal["kept", "dropped", "introduced"]


class Span(NamedTuple):
    text: str
    change: Change


def step_difference(inputs: Sequence[str], output: str) -> tuple[list[list[Span]], list[Span]]:
    """Return the spans of each input and of the output. Joined, they give the texts back."""
    input_pieces, output_pieces = [_PIECE.findall(text) for text in inputs], _PIECE.findall(output)
    sources = [_words(pieces) for pieces in input_pieces]
    unmatched = _words(output_pieces)
    kept_in: list[set[int]] = [set() for _ in inputs]
    kept_out: set[int] = set()
    # The longest shared run goes first, so a common word is traced to the phrase it came with.
    while True:
        runs = [SequenceMatcher(None, list(source.values()), list(unmatched.values()), False)
                .find_longest_match() for source in sources]  # fmt: skip
        which, run = max(enumerate(runs), key=lambda pair: pair[1].size)
        if run.size == 0:
            break
        kept_in[which] |= _claim(sources[which], run.a, run.size)
        kept_out |= _claim(unmatched, run.b, run.size)
    marked = [_spans(p, kept, "dropped") for p, kept in zip(input_pieces, kept_in, strict=True)]
    return marked, _spans(output_pieces, kept_out, "introduced")


def _words(pieces: Sequence[str]) -> dict[int, object]:
    return {at: piece.lower() for at, piece in enumerate(pieces) if _is_word(piece)}


def _is_word(piece: str) -> bool:
    return piece[0].isalnum() or piece[0] == "_"


def _claim(words: dict[int, object], start: int, size: int) -> set[int]:
    """Return the positions of a run, and make its words match nothing from now on."""
    positions = list(words)[start : start + size]
    words.update({position: object() for position in positions})
    return set(positions)


def _spans(pieces: Sequence[str], kept: set[int], otherwise: Change) -> list[Span]:
    spans: list[Span] = []
    for at, piece in enumerate(pieces):
        around = [at] if _is_word(piece) else [at - 1, at + 1]
        changed = all(0 <= one < len(pieces) and one not in kept for one in around)
        change = otherwise if changed else "kept"
        if spans and spans[-1].change == change:
            spans[-1] = Span(spans[-1].text + piece, change)
        else:
            spans.append(Span(piece, change))
    return spans
