"""Sentence splitting, with no model to download."""

import re
import unicodedata
from itertools import pairwise

import sentencex

_QUOTES = '"“”'
_QUOTES_AS_SPACES = str.maketrans(_QUOTES, " " * len(_QUOTES))
# A terminal's colour codes, control characters other than spacing, and stray byte-order marks.
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f\ufeff\u200b]")
_WORD = re.compile(r"\w")


def tidied(text: str) -> str:
    """Return the text as it reads: single spaces, composed accents and nothing invisible."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def split_sentences(text: str) -> tuple[str, ...]:
    """Split text into sentences. A line break always ends one."""
    return tuple(sentence for line in text.splitlines() for sentence in _split_line(tidied(line)))


def _split_line(line: str) -> list[str]:
    # sentencex keeps a quotation whole however many sentences it has, so it never sees the marks.
    masked = line.translate(_QUOTES_AS_SPACES)
    cuts = [0]
    for boundary in sentencex.get_sentence_boundaries("en", masked)[1:]:
        start = boundary["start_index"]
        while masked[start : start + 1] == " ":
            start += 1
        continues_quotation = masked[start : start + 1].islower() and line[start - 2] in _QUOTES
        if start < len(line) and not continues_quotation:
            cuts.append(_before_opening_quote(line, start))
    # Scraped text has stray stops, which are no sentences of their own.
    cuts[1:] = [
        start for start, end in pairwise([*cuts[1:], len(line)]) if _WORD.search(line, start, end)
    ]
    pieces = (line[start:end].strip() for start, end in pairwise([*cuts, len(line)]))
    return [piece for piece in pieces if piece]


def _before_opening_quote(line: str, start: int) -> int:
    opening = start
    while opening and line[opening - 1] in _QUOTES:
        opening -= 1
    return opening if line[opening - 1 : opening] == " " else start
