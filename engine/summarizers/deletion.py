"""Compression by deletion: a sentence's tokens, and the text that some of them leave."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby

from engine.program.tree import Leaf, Program, Step, Tree
from engine.words import words

# For each chosen sentence, whether each of its tokens is kept.
Selection = Mapping[int, Sequence[bool]]

_TOKEN = re.compile(r"\d+(?:[.,:]\d+)+|(?:[A-Za-z]\.){2,}|\w+(?:['’&-]\w+)*|-{2,}|\S")
_PAUSES = frozenset([",", ";", ":", "--", "—", "–", "-"])
_STOPS = frozenset(".!?")
_PAIRS = (('"', '"'), ("“", "”"), ("(", ")"))


def split_tokens(sentence: str) -> list[str]:
    return _TOKEN.findall(sentence)


def token_starts(sentence: str) -> list[int]:
    return [found.start() for found in _TOKEN.finditer(sentence)]


def whole(sentence: str) -> list[bool]:
    return [True] * len(split_tokens(sentence))


def dropped_spans(kept: Sequence[bool]) -> list[range]:
    runs = [(keep, list(run)) for keep, run in groupby(range(len(kept)), key=kept.__getitem__)]
    return [range(run[0], run[-1] + 1) for keep, run in runs if not keep]


def kept_text(sentence: str, kept: Sequence[bool]) -> str:
    """Return the kept tokens as a sentence, without the punctuation that a deletion stranded."""
    found = list(_TOKEN.finditer(sentence))
    chosen = [at for at, keep in enumerate(kept) if keep]
    for span in dropped_spans(kept):
        # An aside takes both of its commas with it.
        for inner, outer in ((span.start, span.stop), (span.stop - 1, span.start - 1)):
            if len(span) > 1 and outer in chosen and found[inner][0] == found[outer][0] == ",":
                chosen.remove(outer)
    openings, closings = set(), set()
    for pair in _PAIRS:
        marks = [at for at, token in enumerate(found) if token[0] in pair]
        for opening, closing in zip(marks[::2], marks[1::2], strict=False):
            openings.add(opening)
            closings.add(closing)
            inside = any(kept[opening + 1 : closing])
            if not (kept[opening] and kept[closing] and inside):
                chosen = [at for at in chosen if at not in (opening, closing)]
    text, last = "", -1
    for at, following in zip(chosen, [*chosen[1:], None], strict=False):
        token = found[at][0]
        before_mark = following is None or found[following][0] in _PAUSES | _STOPS
        if (token in _PAUSES and before_mark) or (token in _PAUSES | _STOPS and not text):
            continue
        if at == last + 1:
            space = sentence[found[last].end() : found[at].start()] if text else ""
        else:
            joined = not text or token in ",;:.!?" or last in openings or at in closings
            space = "" if joined else " "
        text, last = text + space + token, at
    text = text[:1].upper() + text[1:]
    return text if text.rstrip("\"'”’)")[-1:] in _STOPS else text + "."


def deletion_program(sentences: Sequence[str], selection: Selection) -> Program:
    """Return `[<Di>]` for a sentence that is kept whole, and `[compression(<Di>)]` otherwise."""
    return Program(tuple(_tree(at, sentences[at], selection[at]) for at in sorted(selection)))


def _tree(index: int, sentence: str, kept: Sequence[bool]) -> Tree:
    text = kept_text(sentence, kept)
    if words(text) in ([], words(sentence)):
        return Leaf(index)
    return Step("compression", (Leaf(index),), text)
