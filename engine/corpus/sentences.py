"""Sentence splitting, with no model to download."""

import re
import unicodedata
from itertools import pairwise

import sentencex

_QUOTE = r"""["“”]|(?<!\w)['‘’]|['‘’](?!\w)"""
_ASIDE = re.compile(r"""\(([A-Z][^()]*[.!?]['"’”]?)\)""")
_ITEM = r"[•◦▪‣●]|(?:^|(?<=[.!?:] ))\(?\w{1,2}\)(?= )"
_NUMBERED = re.compile(r"(?:^|(?<=[.!?] ))\d{1,2}\.(?= )")
_MARKS = re.compile(f"{_ITEM}|{_QUOTE}")
_MARKS_OF_NUMBERED_LINE = re.compile(f"{_NUMBERED.pattern}|{_MARKS.pattern}")
_SPACE_BEFORE_OPENING = re.compile(r""" (?!['"’”]+ )""")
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
    # sentencex keeps a quotation, an aside or a list's item whole, however many sentences it has.
    # So it never sees their marks.
    marks = _MARKS_OF_NUMBERED_LINE if _NUMBERED.match(line) else _MARKS
    masked = marks.sub(lambda mark: " " * len(mark[0]), _ASIDE.sub(r" \1 ", line))
    cuts = [0]
    for boundary in sentencex.get_sentence_boundaries("en", masked)[1:]:
        word = boundary["start_index"]
        while masked[word : word + 1] == " ":
            word += 1
        gap = word
        while gap > cuts[-1] and masked[gap - 1] == " ":
            gap -= 1
        # Marks that touch the last sentence close it, and the rest open the next.
        space = _SPACE_BEFORE_OPENING.search(line, gap, word)
        cut = space.start() if space else word
        continues_quotation = masked[word : word + 1].islower() and space and cut > gap
        if word < len(line) and not continues_quotation:
            cuts.append(cut)
    # Scraped text has stray stops, which are no sentences of their own.
    spans = pairwise([*cuts[1:], len(line)])
    cuts[1:] = [start for start, end in spans if _WORD.search(line, start, end)]
    pieces = (line[start:end].strip() for start, end in pairwise([*cuts, len(line)]))
    return [piece for piece in pieces if piece]
