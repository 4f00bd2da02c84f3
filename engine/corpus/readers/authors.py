"""The two headerless TSV files of Saha et al.: documents, and searched programs."""

import re
from collections.abc import Iterator
from pathlib import Path

from engine.corpus.readers.rows import Row, read_lines
from engine.errors import SumprogError

_DOCUMENT_LINE = re.compile(r"[^\t]*\|\|\|[^\t]*\t[^\t]*\t[\d.,]+\s*$")
_PROGRAM_LINE = re.compile(r"\d+\t[^\t]*\t[^\t]*\t\"?\[ ")


def is_authors_file(path: Path, encoding: str | None) -> bool:
    first = next((line for line in read_lines(path, encoding) if line.strip()), "")
    return bool(_DOCUMENT_LINE.match(first) or _PROGRAM_LINE.match(first))


def read_authors_file(path: Path, encoding: str | None) -> Iterator[Row]:
    """Yield rows of either file. A document's id is its position, which is how programs name it."""
    lines = ((n, line) for n, line in enumerate(read_lines(path, encoding), 1) if line.strip())
    for position, (number, line) in enumerate(lines):
        place = f"{path}, line {number}"
        match line.rstrip("\r\n").split("\t"):
            case [sentences, summary, _]:
                fields = {"sentences": sentences.split("|||"), "reference": summary}
                yield Row(place, {"id": position, **fields})
            case [index, _, summary, program, _, _, _]:
                yield Row(place, {"id": index, "summary": summary, "program": program})
            case cells:
                raise SumprogError(
                    f"{place}: {len(cells)} columns, where the authors' files have 3 or 7."
                )
