"""Turns an import's rows into the documents and summaries to store."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from engine.corpus.language import is_english
from engine.corpus.readers import columns
from engine.corpus.readers.documents import document_columns, document_from, spelling
from engine.corpus.readers.rows import Row
from engine.corpus.readers.source import ReadOptions
from engine.corpus.readers.summaries import (
    Summary,
    is_in_doubt,
    summary_column,
    summary_from,
    summary_in,
)
from engine.errors import SumprogError
from engine.wording import counted
from study.runs.import_documents import DocumentEntry
from study.runs.import_report import ImportReport

EARLY_ROWS = 200


@dataclass(slots=True)
class CorpusReader:
    corpus: str
    options: ReadOptions
    systems: Mapping[str, str]
    report: ImportReport
    rows_read: int = 0
    # With a row for each system, a document comes many times and is reported once.
    seen: set[str] = field(default_factory=set)

    def entries(self, rows: Iterable[Row]) -> Iterator[DocumentEntry]:
        # A JSON record may leave a system out, so a column is unknown only if no early row has it.
        unseen = set(self.systems.values())
        row = None
        for row in rows:
            self.rows_read += 1
            entry = self._entry(row)
            unseen = {column for column in unseen if not columns.named(row.fields, column)}
            if unseen and self.rows_read > EARLY_ROWS:
                break
            if entry:
                yield entry
        if row and unseen:
            raise row.error(f"there is no column '{min(unseen)}'. The columns are: {row.names()}.")

    def _entry(self, row: Row) -> DocumentEntry | None:
        options, wanted = self.options, {}
        if options.system_by:
            column = _required_summary_column(row, options)
            wanted[_run_of(row, self.corpus, options)] = column
            taken = (*options.system_columns, column)
            options = replace(options, summary_column=None, system_columns=taken)
        document, found = document_from(row, options), document_columns(row, options)
        if not document.sentences:
            self.report.skip(f"{row.place}: it has no text.")
            return None
        if document.id not in self.seen:
            self.report.without_reference += not document.reference
            self.report.not_english += not is_english(document.sentences)
        if options.system_by:
            self.seen.add(document.id)
        elif found.references == ("summary",) and (by := columns.usual(row.fields, columns.SYSTEM)):
            options.assume(
                f"Took 'summary' as the reference. If '{by[0]}' names the system that wrote it, "
                "choose that column with --system-by, in a new corpus."
            )
        by_run = {}
        for run, column in (wanted | dict(self.systems)).items():
            named = next(iter(columns.named(row.fields, column)), None)
            if (summary := summary_in(row, named, document.id, options)).is_empty:
                self.report.skip(f"{row.place}, column {column}: it has no summary.")
            else:
                by_run[run] = summary
        first = next(iter(found.references), None)
        spelt = spelling(row.text(found.document)), spelling(row.text(first))
        given = bool(row.identifier(found.id)), bool(options.summary_column)
        return DocumentEntry(row.place, self.rows_read - 1, document, spelt, by_run, *given)


@dataclass(slots=True)
class RunReader:
    run: str
    options: ReadOptions
    in_order: bool
    doubtful_column: str | None = None

    def entry(self, row: Row) -> Summary:
        summary = summary_from(row, self.options, self.in_order)
        column = summary_column(row, self.options)
        if self.options.summary_column is None and is_in_doubt(row, column):
            self.doubtful_column = column
        return summary._replace(run=_run_of(row, self.run, self.options))

    def about_references(self, same: int, given: int) -> str:
        found = f"{same:,} of {counted(given, 'summary', 'summaries')}"
        if self.doubtful_column:
            raise SumprogError(
                f"The column '{self.doubtful_column}' holds the corpus's own references ({found}), "
                "which would score 100. Choose the system's summaries with --summary-column."
            )
        return f"The same as the reference, word for word: {found}."


def _required_summary_column(row: Row, options: ReadOptions) -> str:
    if column := summary_column(row, options):
        return column
    raise row.error(
        f"no column holds the systems' summaries. The columns are: {row.names()}. "
        "Name one with --summary-column."
    )


def _run_of(row: Row, name: str, options: ReadOptions) -> str:
    if not options.system_by:
        return name
    if system := row.identifier(row.column(columns.SYSTEM, options.system_by)):
        return f"{name}-{system}"
    raise row.error(f"the column '{options.system_by}' names no system.")
