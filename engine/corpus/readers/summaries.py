"""Summaries and programs that were made elsewhere."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from typing import Any, NamedTuple

from engine.corpus.markup import Cleaner
from engine.corpus.readers import (
    READERS,
    batch_results,
    columns,
    natural_order,
    reader_of_records,
    rows_of,
)
from engine.corpus.readers.decoder_logs import is_decoder_log, read_decoder_log
from engine.corpus.readers.documents import as_meant, document_column, document_from, spelling
from engine.corpus.readers.exported import Exported, exported_in
from engine.corpus.readers.plain_text import read_lines
from engine.corpus.readers.rows import Row, within_limits
from engine.corpus.readers.source import ReadOptions, Source
from engine.errors import SumprogError
from engine.program.notation import NotationError, parse_program
from engine.program.serial import with_step_texts
from engine.program.tree import Program

_MAY_BE_LINES = (".txt", ".target", ".tgt")
_NUMBERED = re.compile(r"\D*(\d{1,9})")


class Summary(NamedTuple):
    """`key` is its document's id, if the file says. `written` pairs programs with their steps.

    `spelt` and `document_spelt` are the spellings of the summary and of any document that the row
    repeats, markup and all. `problem` says why it is empty.
    """

    place: str
    key: str
    sentences: tuple[str, ...]
    written: tuple[tuple[str, Any], ...] = ()
    spelt: str = ""
    document_spelt: str = ""
    problem: str = ""
    run: str = ""
    exported: Exported | None = None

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
    if not in_order:
        return rows_of(source)
    if source.suffix in READERS and source.suffix not in _MAY_BE_LINES:
        return _in_order_of_requests(rows_of(source))
    if is_decoder_log(source):
        return read_decoder_log(source)
    reader = reader_of_records(source)
    return _in_order_of_requests(reader(source)) if reader else read_lines(source)


def _in_order_of_requests(rows: Iterator[Row]) -> Iterator[Row]:
    """A batch's results come in any order, so only ids that count up give them one."""
    first = next(rows, None)
    if first is None or first.fields.keys() != {batch_results.ID_COLUMN, "prediction"}:
        return chain(filter(None, [first]), rows)
    keyed = [(row.identifier(batch_results.ID_COLUMN), row) for row in chain([first], rows)]
    keyed.sort(key=lambda pair: natural_order(pair[0]))
    if not _count_up(key for key, _ in keyed):
        raise first.error(
            "a batch's results are in no order, and its ids do not count up from 0 or 1 without a "
            "gap. Add the failed requests' file to it, or leave out --in-order to match by id."
        )
    return (row for _, row in keyed)


def _count_up(keys: Iterable[str]) -> bool:
    numbers = [int(found[1]) if (found := _NUMBERED.fullmatch(key)) else -9 for key in keys]
    return numbers[0] in (0, 1) and all(after == before + 1 for before, after in pairwise(numbers))


def summary_column(row: Row, options: ReadOptions) -> str | None:
    if options.summary_column is not None:
        return row.column(columns.SYSTEM_SUMMARY, options.summary_column)
    column = row.column(columns.SYSTEM_SUMMARY)
    if column and not columns.may_be_reference(column):
        return column
    rivals = columns.named_like_systems(tuple(row.fields))
    choices = [*filter(None, [column]), *rivals]
    if len(choices) > 1 and not columns.usual(row.fields, columns.PROGRAM):
        raise row.error(
            f"both '{choices[0]}' and '{choices[1]}' could be the system's summary. "
            "Choose with --summary-column."
        )
    others = row.fields.keys() - set(columns.usual(row.fields, columns.ID))
    return next(iter(choices), "text" if others == {"text"} else None)


def is_in_doubt(row: Row, column: str | None) -> bool:
    """Whether references go by the column's name too, in a file that is more than its summaries."""
    others = set(row.fields) - {column, *columns.usual(row.fields, columns.ID)}
    return bool(column and others and columns.may_be_reference(column))


def summary_in(row: Row, column: str | None, key: str, options: ReadOptions) -> Summary:
    text = row.text(column)
    sentences = options.cleaner.summary(as_meant(text, column or "", options))
    sentences = within_limits(sentences, row.place, isinstance(text, list))
    return Summary(row.place, key, sentences, spelt=spelling(text), problem=row.problem)


def summary_from(row: Row, options: ReadOptions, in_order: bool = False) -> Summary:
    column, program_column = summary_column(row, options), row.column(columns.PROGRAM)
    if not column and not program_column:
        raise row.error(
            f"there is no summary or program column among: {row.names()}. "
            "Name one with --summary-column."
        )
    key, document_spelt = ("", "") if in_order else _document_of(row, options, column)
    program = row.fields.get(program_column or "")
    if exported := exported_in(row) if program or column == "summary" else None:
        options = replace(options, cleaner=Cleaner(keep_markup=True))  # It was cleaned before.
    if not program:
        plain = summary_in(row, column, key, options)
        return plain._replace(document_spelt=document_spelt, exported=exported)
    written = [(str(program), _decoded(row, row.column(columns.STEPS)))]
    for other in _decoded(row, "alternatives") or ():
        if not isinstance(other, dict):
            raise row.error("each of the 'alternatives' needs a 'program' and its 'steps'.")
        written.append((str(other.get("program")), other.get("steps")))
    row.checked(json.dumps(written, ensure_ascii=False, default=str))
    return Summary(
        row.place, key, (), tuple(written), document_spelt=document_spelt, exported=exported
    )


def _document_of(row: Row, options: ReadOptions, summary: str | None) -> tuple[str, str]:
    """A row that repeats its document gets the id that importing the document gave."""
    id_column = row.column(columns.ID, options.id_column)
    key = row.identifier(id_column)
    if key and (options.id_column or columns.usual([id_column or ""], columns.COMMON_ID)):
        return key, ""
    # The documents' markup and lists were reported when they were imported.
    cleaner = Cleaner(options.cleaner.keep_markup)
    options = replace(
        options, summary_column=None, system_columns=(summary or "",), cleaner=cleaner, assumed=[]
    )
    if column := document_column(row, options):
        return key or document_from(row, options).id, spelling(row.text(column))
    if not key:
        raise row.error(
            f"an id is needed to find the document. The columns are: {row.names()}. "
            "Name one with --id-column, or match rows to documents with --in-order."
        )
    return key, ""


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
            "the program's steps have no text. Add --execute to have the modules write it, or "
            "give a 'steps' list, as `sumprog export run` writes, or the authors' notation with "
            "intermediate sentences."
        )
    return program
