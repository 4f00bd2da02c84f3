"""Sentence splitting, with no model to download."""

from itertools import pairwise

import sentencex

_QUOTES = '"“”'
_QUOTES_AS_SPACES = str.maketrans(_QUOTES, " " * len(_QUOTES))


def split_sentences(text: str) -> tuple[str, ...]:
    """Split text into sentences. A line break always ends one."""
    return tuple(
        sentence for line in text.splitlines() for sentence in _split_line(" ".join(line.split()))
    )


def _split_line(line: str) -> list[str]:
    # sentencex keeps a quotation whole however many sentences it has, so it never sees the marks.
    masked = line.translate(_QUOTES_AS_SPACES)
    cuts = [0]
    for boundary in sentencex.get_sentence_boundaries("en", masked)[1:]:
        start = boundary["start_index"]
        start += len(masked[start:]) - len(masked[start:].lstrip())
        continues_quotation = masked[start : start + 1].islower() and line[start - 2] in _QUOTES
        if start < len(line) and not continues_quotation:
            cuts.append(_before_opening_quote(line, start))
    pieces = (line[start:end].strip() for start, end in pairwise([*cuts, len(line)]))
    return [piece for piece in pieces if piece]


def _before_opening_quote(line: str, start: int) -> int:
    opening = len(line[:start].rstrip(_QUOTES))
    return opening if line[opening - 1 : opening] == " " else start
