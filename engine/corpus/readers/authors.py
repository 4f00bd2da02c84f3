"""The two headerless TSV files of Saha et al.: documents, and searched programs."""

import re
from collections.abc import Iterator

from engine.corpus.readers.rows import Row
from engine.corpus.readers.source import Source
from engine.errors import SumprogError

OPENING_LINES = 10
_OVERLAPS = re.compile(r'"?[\d.,e\- ]+"?')


def is_authors_file(source: Source) -> bool:
    opening = zip(range(OPENING_LINES), _cells(source), strict=False)
    return any(_is_document(cells) or _is_program(cells) for _, (_, cells) in opening)


def read_authors_file(source: Source) -> Iterator[Row]:
    """Yield rows of either file. A document's id is its position, which is how programs name it."""
    position = 0
    for place, cells in _cells(source):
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


def _cells(source: Source) -> Iterator[tuple[str, list[str]]]:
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
