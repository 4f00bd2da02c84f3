"""Brings documents, and summaries made elsewhere, into a workspace. An import is all or nothing."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from sqlalchemy.orm import Session

from db.repositories import corpora, names, runs
from db.tables.runs import CorpusRow, DocumentRow, RunRow
from engine.batching import batches_of
from engine.corpus.document import Document
from engine.corpus.readers import read_rows
from engine.corpus.readers.rows import ReadOptions, Row, document_from
from engine.errors import SumprogError
from engine.program.notation import NotationError, parse_program
from engine.program.serial import with_step_texts
from engine.program.tree import Program
from study.workspace.workspace import Workspace

DOCUMENTS_PER_INSERT = 500


@dataclass(slots=True)
class ImportReport:
    """How many records were added or already there, and the places of those with no text."""

    added: int = 0
    already_there: int = 0
    skipped: list[str] = field(default_factory=list)


def import_corpus(
    workspace: Workspace,
    paths: Iterable[str | Path],
    corpus: str,
    *,
    limit: int | None = None,
    document_column: str | None = None,
    summary_column: str | None = None,
    encoding: str | None = None,
) -> ImportReport:
    """Add the files' documents to a corpus, creating it if need be."""
    options = ReadOptions(document_column, summary_column, encoding)
    report = ImportReport()

    def with_text() -> Iterator[tuple[str, Document]]:
        for row in (row for path in paths for row in read_rows(Path(path), encoding)):
            if (document := document_from(row, options)).sentences:
                yield row.place, document
            else:
                report.skipped.append(row.place)

    with workspace.database.write() as session:
        row = names.find(session, CorpusRow, corpus) or names.add(session, CorpusRow(name=corpus))
        for batch in batches_of(islice(with_text(), limit), DOCUMENTS_PER_INSERT):
            added = _add_new(session, row.id, batch)
            report.added += added
            report.already_there += len(batch) - added
        if not report.added + report.already_there:
            raise SumprogError("There are no documents in what was given, so nothing was imported.")
    return report


def import_run(
    workspace: Workspace, path: str | Path, corpus: str, run: str, *, encoding: str | None = None
) -> ImportReport:
    """Add a run from a file whose rows have an id, and a summary, a program or both."""
    report = ImportReport()
    with workspace.database.write() as session:
        corpus_id = names.get(session, CorpusRow, corpus).id
        row = names.find(session, RunRow, run)
        if row is None or (row.corpus_id, row.system) != (corpus_id, "imported"):
            row = RunRow(name=run, corpus_id=corpus_id, system="imported", settings={})
            names.add(session, row)
        for record in read_rows(Path(path), encoding):
            document = _document_of(record, session, corpus_id)
            summary, programs = _summary_and_program(record, document.sentences)
            if not summary:
                report.skipped.append(record.place)
            elif (earlier := runs.output_for(session, row.id, document.key)) is None:
                runs.save_output(session, row.id, document, summary, programs)
                report.added += 1
            elif (earlier.summary, earlier.program) == (summary, next(iter(programs), None)):
                report.already_there += 1
            else:
                raise record.error(f"the run already has another summary of '{document.key}'.")
        if not report.added + report.already_there:
            raise SumprogError(f"There are no summaries in {path}, so nothing was imported.")
    return report


def _add_new(session: Session, corpus_id: int, batch: Sequence[tuple[str, Document]]) -> int:
    stored = corpora.documents_by_key(session, corpus_id, [one.id for _, one in batch])
    known = {key: corpora.as_document(row) for key, row in stored.items()}
    for place, document in batch:
        if known.setdefault(document.id, document) != document:
            raise SumprogError(
                f"{place}: the id '{document.id}' already belongs to a different document. "
                "Change the id, or import into another corpus."
            )
    corpora.add_documents(
        session, corpus_id, (one for one in known.values() if one.id not in stored)
    )
    return len(known) - len(stored)


def _document_of(record: Row, session: Session, corpus_id: int) -> DocumentRow:
    if not (key := record.identifier()):
        raise record.error(f"an id is needed to find the document. Columns: {record.names()}.")
    if document := corpora.documents_by_key(session, corpus_id, [key]).get(key):
        return document
    raise record.error(f"the corpus has no document '{key}'. Import the documents first.")


def _summary_and_program(
    record: Row, sentences: Sequence[str]
) -> tuple[tuple[str, ...], list[Program]]:
    summary_column, program_column = record.column(["summary"]), record.column(["program"])
    if not summary_column and not program_column:
        raise record.error(f"there is no summary or program column among: {record.names()}.")
    summary = record.sentences(summary_column)
    if not (written := record.fields.get(program_column or "")):
        return summary, []
    try:
        program = parse_program(str(written), sentence_count=len(sentences))
        if steps := record.fields.get("steps"):
            program = with_step_texts(
                program, json.loads(steps) if isinstance(steps, str) else steps
            )
    except (NotationError, ValueError) as error:
        raise record.error(str(error)) from None
    if not program.is_executed:
        raise record.error(
            "the program's steps have no text. Give a 'steps' list, as `sumprog export run` "
            "writes, or use the authors' notation with intermediate sentences."
        )
    return program.summary(sentences), [program]
