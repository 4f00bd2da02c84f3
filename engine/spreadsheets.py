"""CSV that a spreadsheet shows as it was written, and never runs."""

import csv
import json
import re
from collections.abc import Iterable
from typing import Any, TextIO

# Apostrophes count too, so that `unguarded` can tell one that we added from one in the text.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")


def write_csv(rows: Iterable[Iterable[Any]], file: TextIO) -> None:
    """Write rows, the header first. Pass numbers as numbers: the text `-1` gets an apostrophe."""
    csv.writer(file).writerows(map(_cell, row) for row in rows)


def encoding_for(file_format: str) -> str:
    """Excel reads a CSV file as UTF-8 only if it starts with a byte-order mark."""
    return "utf-8-sig" if file_format == "csv" else "utf-8"


def guarded(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def _cell(value: Any) -> Any:
    if isinstance(value, list | tuple | dict):
        value = json.dumps(value, ensure_ascii=False) if value else ""
    return guarded(value) if isinstance(value, str) else value
