import json
from collections.abc import Iterator
from pathlib import Path

from engine.corpus.readers.rows import Row, read_lines
from engine.errors import SumprogError


def read_json_lines(path: Path, encoding: str | None) -> Iterator[Row]:
    for number, line in enumerate(read_lines(path, encoding), start=1):
        if not line.strip():
            continue
        place = f"{path}, line {number}"
        try:
            fields = json.loads(line)
        except json.JSONDecodeError as error:
            raise SumprogError(f"{place}: not JSON ({error.msg}, column {error.colno}).") from None
        if not isinstance(fields, dict):
            raise SumprogError(f"{place}: each line must be one JSON object.")
        yield Row(place, fields)
