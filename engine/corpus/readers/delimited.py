"""CSV and TSV files with a header row."""

import csv
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from engine.corpus.readers.rows import Row, read_lines
from engine.errors import SumprogError

SEPARATORS = ",;\t|"
MAX_CELL_CHARACTERS = 10_000_000


def read_delimited(path: Path, encoding: str | None) -> Iterator[Row]:
    lines = read_lines(path, encoding)
    opening = []
    for line in lines:
        opening.append(line)
        if line.strip(SEPARATORS + " \r\n"):
            break
    separator = max(SEPARATORS, key="".join(opening).count)
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    reader = csv.reader(chain(opening, lines), delimiter=separator, strict=True)
    filled = (cells for cells in reader if any(cell.strip() for cell in cells))
    try:
        header = next(filled, [])
        for cells in filled:
            place = f"{path}, line {reader.line_num}"
            if any(cell.strip() for cell in cells[len(header) :]):
                raise SumprogError(
                    f"{place}: {len(cells)} cells under a header of {len(header)}. "
                    f"Put quotes around text that holds {separator!r}."
                )
            yield Row(place, dict(zip(header, chain(cells, [""] * len(header)), strict=False)))
    except csv.Error as error:
        raise SumprogError(f"{path}, line {reader.line_num}: broken quoting ({error}).") from None
