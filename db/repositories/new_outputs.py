"""Stores summaries. They are scored and described first, so that no writer waits for that."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from db.repositories import catalog
from db.repositories.corpora import as_document, characters_in
from db.repositories.totals import Entry, Totals
from db.tables.runs import DocumentRow, OutputRow, RunRow
from engine.metrics.facets import Facets, facets_of
from engine.metrics.rouge import METRICS, Scores, best_scores
from engine.program.serial import program_to_json
from engine.program.tree import Program

_INSERT = insert(OutputRow).returning(OutputRow.run_id, OutputRow.document_id, OutputRow.id)


@dataclass(frozen=True, slots=True)
class NewOutput:
    """A summary or, with no `facets`, an error. The text index will read `characters` for it."""

    document_id: int
    columns: dict[str, Any]
    scores: Scores
    facets: Facets | None
    characters: int


def prepare(
    row: DocumentRow,
    summary: Sequence[str],
    programs: Sequence[Program] = (),
    *,
    target: Sequence[str] = (),
    seconds: float | None = None,
    error: str | None = None,
    scores: Scores | None = None,
    notes: Sequence[str] = (),
    sources: list[list[int]] | None = None,
) -> NewOutput:
    """`target` has the sentences that the programs set out to explain."""
    document, stored = as_document(row), [program_to_json(program) for program in programs]
    if scores is None:
        scores = best_scores(summary, document.references) if row.reference and not error else {}
    target = list(target) if programs and len(target) == len(summary) else []
    columns = {
        "document_id": row.id,
        "summary": list(summary),
        "program": stored[0] if stored else None,
        "alternatives": stored[1:],
        "target": target,
        "notes": list(notes),
        "sources": sources,
        "seconds": seconds,
        "error": error,
        **catalog.by_column({metric: scores.get(metric) for metric in METRICS}),
    }
    program = programs[0] if programs else None
    facets = facets_of(document, summary, program, target) if error is None else None
    characters = characters_in(document) + sum(map(len, summary)) * max(len(programs), 1)
    return NewOutput(row.id, columns, scores, facets, characters)


def save(session: Session, run: RunRow, outputs: Sequence[NewOutput]) -> None:
    """A summary may replace an error, but never another summary."""
    places = OutputRow.run_id == run.id, OutputRow.document_id.in_(o.document_id for o in outputs)
    query = select(OutputRow.document_id, OutputRow.error).where(*places)
    earlier = dict(session.execute(query).all())
    if any(error is not None for error in earlier.values()):
        session.connection().execute(delete(OutputRow).where(*places, OutputRow.error.is_not(None)))
    finished = {document_id for document_id, error in earlier.items() if error is None}
    totals = Totals()
    totals.add(add(session, [(run.id, new) for new in outputs if new.document_id not in finished]))
    totals.save(session)


def add(session: Session, outputs: Sequence[tuple[int, NewOutput]]) -> list[Entry]:
    """Store outputs by the id of their run, and return what the runs' totals must count."""
    if not outputs:
        return []
    # One statement, because SQLite's text index writes a segment for each.
    rows = [{"run_id": run_id, **new.columns} for run_id, new in outputs]
    stored = session.connection().execute(_INSERT, rows)
    ids = {(run_id, document_id): output_id for run_id, document_id, output_id in stored}
    entries = [
        Entry(run_id, ids[run_id, new.document_id], new.document_id, new.scores, new.facets)
        for run_id, new in outputs
        if new.facets
    ]
    catalog.add(session, entries)
    return entries
