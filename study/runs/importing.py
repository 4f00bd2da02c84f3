"""Brings documents, and summaries made elsewhere, into a workspace. An import is all or nothing."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import TypeVar

from db.repositories import names, row_orders
from db.repositories.additions import Addition, adding
from db.repositories.references import NewReferences
from db.tables.runs import CorpusRow, RunRow
from engine.batching import batches_of
from engine.corpus.markup import Cleaner
from engine.corpus.readers import find_sources, rows_of
from engine.corpus.readers.source import ReadOptions
from engine.corpus.readers.summaries import (
    Summary,
    summary_rows,
)
from engine.errors import SumprogError
from engine.modules.module_set import load_module_set
from engine.search.settings import DEFAULT_PRESET, PRESET_MODULES
from study.runs.carried import Carried
from study.runs.executing import StepWriter
from study.runs.import_documents import DocumentStore
from study.runs.import_entries import CorpusReader, RunReader
from study.runs.import_report import ENGLISH_ONLY, ImportReport
from study.runs.import_store import ImportStore
from study.runs.managing import obstacle_to_change
from study.runs.pairing import in_order_of, order_for, slip_warning
from study.runs.requests import announce_programs
from study.runs.spool import spooling
from study.workspace.workspace import Workspace

Item = TypeVar("Item")
Progress = Callable[[int], object]

ROWS_PER_BATCH = 200
CHANGES_PER_TRANSACTION = 10


def import_corpus(
    workspace: Workspace,
    paths: Iterable[str | Path] | str | Path,
    corpus: str,
    *,
    limit: int | None = None,
    document_column: str | None = None,
    summary_column: str | None = None,
    id_column: str | None = None,
    systems: Mapping[str, str] | None = None,
    system_by: str | None = None,
    references_are_alternatives: bool = False,
    split_lists: bool = False,
    keep_markup: bool = False,
    sheet: str | None = None,
    encoding: str | None = None,
    folder: Path | None = None,
    on_progress: Progress = lambda _: None,
) -> ImportReport:
    """Add the documents of files and folders to a corpus, creating it if need be.

    `systems` maps the name of a run to the column that holds its summaries. `system_by` is the
    column that names each row's system. Messages name a file from `folder` on. `on_progress` gets
    the number of rows read so far.
    """
    paths = [paths] if isinstance(paths, str | Path) else paths
    systems = dict(systems or {})
    report = ImportReport(runs=dict.fromkeys(systems, 0))
    options = ReadOptions(
        document_column, summary_column, encoding, id_column, (*systems.values(),), sheet, folder,
        system_by, references_are_alternatives, split_lists,
        Cleaner(keep_markup, report.removed), report.notes,
    )  # fmt: skip
    names.check(CorpusRow, corpus)
    rows = (row for source in find_sources(paths, options, report.skip) for row in rows_of(source))
    reader = CorpusReader(corpus, options, systems, report)
    staged = _staged(islice(reader.entries(rows), limit), on_progress)
    with staged as (count, entries), adding(workspace.database) as addition, spooling() as later:
        if not count:
            raise report.nothing("documents")
        with workspace.database.read() as session:
            row = names.find(session, CorpusRow, corpus)
        is_new = row is None
        row = addition.extend(row) if row else addition.create(CorpusRow(name=corpus))
        store = ImportStore(addition, row, report, later)
        documents = DocumentStore(addition, row, report, later, is_new)
        order: row_orders.RowOrder = [None] * reader.rows_read
        for batch in batches_of(entries, ROWS_PER_BATCH):
            by_run: dict[str, list[Summary]] = {}
            for entry, key in zip(batch, documents.add(batch), strict=True):
                order[entry.position] = key
                for run, summary in entry.by_run.items():
                    by_run.setdefault(run, []).append(summary._replace(key=key))
            store.add_summaries(by_run)
        if empty := [column for run, column in systems.items() if run not in store.runs]:
            raise SumprogError(f"The column '{empty[0]}' has no summaries.")
        report.already_there = (len({*order} - {None}) if system_by else count) - report.added
        if report.given_references and (
            obstacle := obstacle_to_change(workspace, "corpus", corpus, "given references")
        ):
            raise SumprogError(obstacle)
        with addition.showing() as session:
            row_orders.keep(session, row.id, order)
            if 2 * report.not_english > count and not row.note:
                note = f"This corpus is not in English. {ENGLISH_ONLY}"
                session.get_one(CorpusRow, row.id).note = note
        _complete(addition, later)
    return _with_slips(workspace, store)


def import_run(
    workspace: Workspace,
    path: str | Path,
    corpus: str,
    run: str,
    *,
    limit: int | None = None,
    summary_column: str | None = None,
    id_column: str | None = None,
    in_order: bool = False,
    execute: bool = False,
    modules: str | Path | None = None,
    device: str = "auto",
    system_by: str | None = None,
    split_lists: bool = False,
    keep_markup: bool = False,
    sheet: str | None = None,
    encoding: str | None = None,
    folder: Path | None = None,
    on_progress: Progress = lambda _: None,
) -> ImportReport:
    """Add a run from a file or folder of summaries, programs or both.

    A row finds its document by id or, with `in_order`, by its position in what was imported. With
    `system_by`, each system in that column gets a run, whose name starts with `run`. With
    `execute`, `modules` write the steps that have no text.
    """
    if modules and not execute:
        raise SumprogError("--modules says what --execute runs. Add --execute.")
    if in_order and system_by:
        raise SumprogError("With a row for each system, rows need ids. Leave out --in-order.")
    report = ImportReport()
    options = ReadOptions(
        None, summary_column, encoding, id_column, (), sheet, folder, system_by, False, split_lists,
        Cleaner(keep_markup, report.removed), report.notes,
    )  # fmt: skip
    with workspace.database.read() as session:
        corpus_id = names.get(session, CorpusRow, corpus).id
    reader = RunReader(run, options, in_order)
    rows = (
        row
        for source in find_sources([path], options, report.skip)
        for row in summary_rows(source, in_order and not Path(path).is_dir())
    )
    staged = _staged(islice(map(reader.entry, rows), limit), on_progress)
    with staged as (count, entries), ExitStack() as stack:
        if in_order and count:
            with workspace.database.read() as session:
                order = order_for(session, corpus_id, count, limit, report)
            entries = in_order_of(order, entries, report)
        if execute:
            chosen = load_module_set(modules or PRESET_MODULES[DEFAULT_PRESET])
            announce_programs(chosen, count)
            writer = StepWriter(workspace, chosen, device)
            written = _staged(writer.with_text(corpus_id, entries), on_progress)
            _, entries = stack.enter_context(written)
        addition = stack.enter_context(adding(workspace.database))
        with workspace.database.read() as session:
            corpus_row = addition.extend(names.get(session, CorpusRow, corpus))
        store = ImportStore(addition, corpus_row, report, later := stack.enter_context(spooling()))
        for batch in batches_of(entries, ROWS_PER_BATCH):
            by_run: dict[str, list[Summary]] = {}
            for entry in batch:
                if entry.is_empty:
                    report.skip(f"{entry.place}: {entry.problem or 'it has no summary.'}")
                else:
                    by_run.setdefault(entry.run, []).append(entry)
            added = store.add_summaries(by_run)
            report.added += added
            report.already_there += sum(map(len, by_run.values())) - added
        if not (given := report.added + report.already_there):
            raise report.nothing("summaries")
        if 2 * store.are_references > given:
            report.notes.append(reader.about_references(store.are_references, given))
        with addition.showing() as session:
            if execute and writer.wrote_all:
                for run_id in store.new_run_ids:
                    session.get_one(RunRow, run_id).fingerprint = writer.fingerprint
        _complete(addition, later)
    if not system_by:
        report.runs.pop(run, None)
    return _with_slips(workspace, store)


def _complete(addition: Addition, changes: Iterable[Carried | NewReferences]) -> None:
    """Rows that are on show cannot change unseen, so this comes last, when nothing can be refused.

    If it is cut off, importing the file again does the rest.
    """
    for batch in batches_of(changes, CHANGES_PER_TRANSACTION):
        with addition.write() as session:
            for change in batch:
                change.save(session)


def _with_slips(workspace: Workspace, store: ImportStore) -> ImportReport:
    store.report.notes += filter(None, (slip_warning(workspace, run) for run in store.runs))
    return store.report


@contextmanager
def _staged(items: Iterable[Item], on_progress: Progress) -> Iterator[tuple[int, Iterator[Item]]]:
    """Read everything into a temporary file first, so that a bad file is refused before a write."""
    with spooling() as spool:
        for batch in batches_of(items, ROWS_PER_BATCH):
            spool.add(batch)
            on_progress(spool.count)
        yield spool.count, iter(spool)
