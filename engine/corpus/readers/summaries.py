"""Summaries and programs that were made elsewhere."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from engine.corpus.readers import READERS, columns, rows_of
from engine.corpus.readers.plain_text import read_lines
from engine.corpus.readers.rows import Row, document_columns, document_from
from engine.corpus.readers.source import ReadOptions, Source
from engine.errors import SumprogError
from engine.program.notation import NotationError, parse_program
from engine.program.serial import with_step_texts
from engine.program.tree import Program

_MAY_BE_LINES = (".txt", ".target")


class Summary(NamedTuple):
    """`key` is its document's id, if the file says. `written` pairs programs with their steps."""

    place: str
    key: str
    sentences: tuple[str, ...]
    written: tuple[tuple[str, Any], ...] = ()

    @property
    def is_empty(self) -> bool:
        return not self.sentences and not self.written

    def resolved(self, document: Sequence[str]) -> tuple[tuple[str, ...], list[Program]]:
        """Return the summary and its programs. The first program, if any, gives the summary."""
        try:
            programs = [_program(text, steps, len(document)) for text, steps in self.written]
        except (NotationError, ValueError) as error:
            raise SumprogError(f"{self.place}: {error}") from None
        return programs[0].summary(document) if programs else self.sentences, programs


def summary_rows(source: Source, in_order: bool) -> Iterator[Row]:
    """Return the file's rows. To match by order, a plain text file has a summary a line."""
    if in_order and (source.suffix in _MAY_BE_LINES or source.suffix not in READERS):
        return read_lines(source)
    return rows_of(source)


def summary_column(row: Row, options: ReadOptions) -> str | None:
    if column := row.column(columns.SYSTEM_SUMMARY, options.summary_column):
        return column
    others = row.fields.keys() - set(columns.usual(row.fields, columns.ID))
    return "text" if others == {"text"} else None


def summary_from(row: Row, options: ReadOptions, in_order: bool = False) -> Summary:
    column, program_column = summary_column(row, options), row.column(columns.PROGRAM)
    if not column and not program_column:
        raise row.error(
            f"there is no summary or program column among: {row.names()}. "
            "Name one with --summary-column."
        )
    key = "" if in_order else _key(row, options, column)
    if not (program := row.fields.get(program_column or "")):
        return Summary(row.place, key, row.sentences(column))
    written = [(str(program), _decoded(row, row.column(columns.STEPS)))]
    for other in _decoded(row, "alternatives") or ():
        if not isinstance(other, dict):
            raise row.error("each of the 'alternatives' needs a 'program' and its 'steps'.")
        written.append((str(other.get("program")), other.get("steps")))
    row.checked(json.dumps(written, ensure_ascii=False, default=str))
    return Summary(row.place, key, (), tuple(written))


def _key(row: Row, options: ReadOptions, summary: str | None) -> str:
    """A row that repeats its document gets the id that importing the document gave."""
    if key := row.identifier(row.column(columns.ID, options.id_column)):
        return key
    options = replace(options, summary_column=None, system_columns=(summary or "",))
    if document_columns(row, options).document is None:
        raise row.error(
            f"an id is needed to find the document. The columns are: {row.names()}. "
            "Name one with --id-column, or match rows to documents with --in-order."
        )
    return document_from(row, options).id


def _decoded(row: Row, column: str | None) -> list[Any] | None:
    """Return a list, which a CSV file holds as JSON."""
    value = row.fields.get(column or "") or None
    try:
        value = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        raise row.error(f"'{column}' is not JSON.") from None
    if value is None or isinstance(value, list):
        return value
    raise row.error(f"'{column}' must be a list.")


def _program(text: str, steps: Any, sentence_count: int) -> Program:
    program = parse_program(text, sentence_count=sentence_count)
    if steps:
        program = with_step_texts(program, steps)
    if not program.is_executed:
        raise ValueError(
            "the program's steps have no text. Give a 'steps' list, as `sumprog export run` "
            "writes, or use the authors' notation with intermediate sentences."
        )
    return program
