"""The two headerless TSV files of Saha et al.: documents, and searched programs."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from engine.corpus.readers.delimited import parsed_lines
from engine.corpus.readers.rows import Row
from engine.corpus.readers.source import Source
from engine.corpus.readers.tables import filled
from engine.errors import SumprogError

OPENING_LINES = 10
_OVERLAPS = re.compile(r'"?[\d.,e\- ]+"?')


def authors_separator(source: Source) -> str | None:
    """Return the separator if this is one of their files, which a spreadsheet may save as CSV."""
    for separator in "\t,;":
        with suppress(SumprogError):  # Quotes look broken under the wrong separator.
            opening = islice(_cells(source, separator), OPENING_LINES)
            if any(_is_document(cells) or _is_program(cells) for _, cells in opening):
                return separator
    return None


def read_authors_file(source: Source, separator: str) -> Iterator[Row]:
    """Yield rows of either file. A document's id is its position, which is how programs name it."""
    position = 0
    for place, cells in _cells(source, separator):
        match cells:
            case [sentences, summary, overlaps, *_] if _OVERLAPS.fullmatch(overlaps):
                fields = {"sentences": sentences.split("|||"), "reference": summary}
                yield Row(place, {"id": position, **fields})
            case [index, _, summary, program, *_] if _is_program(cells):
                yield Row(place, {"id": index, "summary": summary, "program": program})
            case _ if not position and len(cells) < 3:
                source.skip(f"{place}: it is above the first record.")
                continue
            case _:
                raise SumprogError(
                    f"{place}: the authors' files have either sentences, a summary and overlap "
                    "scores, or seven columns with a program in the fourth."
                )
        position += 1


def _cells(source: Source, separator: str) -> Iterator[tuple[str, list[str]]]:
    if separator != "\t":
        for place, row in filled(parsed_lines(source, separator, quoted=True)):
            yield place, [cell.strip() for cell in row]
        return
    for number, line in enumerate(source.lines(), start=1):
        if line.strip() and not line.startswith("```"):
            cells = [_unquoted(cell.strip()) for cell in line.rstrip().split("\t")]
            yield f"{source.name}, line {number}", cells


def _unquoted(cell: str) -> str:
    """The authors quote nothing, but a spreadsheet that saves their files again does."""
    inside = cell[1:-1]
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in inside.replace('""', "")
    return inside.replace('""', '"') if is_quoted else cell


def _is_document(cells: list[str]) -> bool:
    return len(cells) >= 3 and "|||" in cells[0] and bool(_OVERLAPS.fullmatch(cells[2]))


def _is_program(cells: list[str]) -> bool:
    return len(cells) >= 7 and cells[0].isdigit() and cells[3].startswith("[ ")
