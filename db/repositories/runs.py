from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from db.repositories import catalog, totals, visible
from db.repositories.corpora import as_document
from db.tables.runs import DocumentRow, OutputRow, RunRow
from engine.corpus.document import Document
from engine.metrics.rouge import METRICS
from engine.program.serial import program_from_json
from engine.program.tree import Program

SEARCH_SYSTEM, GOLD_SYSTEM = "sp-search", "annotation"
EXPLAINING_SYSTEMS = SEARCH_SYSTEM, GOLD_SYSTEM


@dataclass(frozen=True, slots=True)
class Output:
    """What a run holds for one document. `scores` is empty if the document has no reference.

    `target` has the sentence that each tree was searched or built for, and is empty otherwise.
    `notes` names what the summarizer had to do, such as cut a long document.
    """

    id: int
    document: Document
    summary: tuple[str, ...]
    program: Program | None
    alternatives: tuple[Program, ...]
    scores: dict[str, float]
    seconds: float | None
    target: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    sources: list[list[int]] | None = None


def outputs(session: Session, run_id: int) -> Iterator[Output]:
    """Yield the run's summaries in the order of import, leaving out documents that failed."""
    query = _summaries().where(visible.outputs_of(run_id)).order_by(OutputRow.document_id)
    return (_as_output(*rows) for rows in session.execute(query.execution_options(yield_per=500)))


def outputs_by_document(session: Session, run_id: int) -> Iterator[tuple[int, Output]]:
    query = _summaries().where(visible.outputs_of(run_id)).execution_options(yield_per=500)
    return ((document.id, _as_output(row, document)) for row, document in session.execute(query))


def output_for(session: Session, run_id: int, key: str) -> Output | None:
    # Naming the corpus lets the look-up use the index of its keys.
    corpus_id = select(RunRow.corpus_id).where(RunRow.id == run_id).scalar_subquery()
    query = _summaries().where(
        visible.outputs_of(run_id), DocumentRow.corpus_id == corpus_id, DocumentRow.key == key
    )
    rows = session.execute(query).first()
    return _as_output(*rows) if rows else None


def output_by_id(session: Session, output_id: int) -> Output:
    return _as_output(*session.execute(_summaries().where(OutputRow.id == output_id)).one())


def keys_and_summaries(session: Session, ids: Sequence[int]) -> dict[int, tuple[str, list[str]]]:
    query = select(OutputRow.id, DocumentRow.key, OutputRow.summary).join(DocumentRow)
    rows = session.execute(query.where(OutputRow.id.in_(ids)))
    return {output_id: (key, summary) for output_id, key, summary in rows}


def finished_documents(session: Session, run_id: int, among: Sequence[int]) -> set[int]:
    query = select(OutputRow.document_id).where(
        OutputRow.run_id == run_id, OutputRow.error.is_(None), OutputRow.document_id.in_(among)
    )
    return set(session.scalars(query))


def count_summaries(session: Session, run_id: int) -> int:
    return catalog.count_tagged(session, run_id, totals.EVERY)


def failures(session: Session, run_id: int) -> dict[str, str]:
    query = (
        select(DocumentRow.key, OutputRow.error)
        .join(DocumentRow)
        .where(OutputRow.run_id == run_id, OutputRow.error.is_not(None))
        .order_by(DocumentRow.id)
    )
    return {key: str(error) for key, error in session.execute(query)}


def scores_by_document(session: Session, run_id: int) -> dict[int, dict[str, float]]:
    query = (
        select(OutputRow.document_id, *(getattr(OutputRow, metric) for metric in METRICS))
        .where(visible.outputs_of(run_id), OutputRow.rouge1.is_not(None))
        .order_by(OutputRow.document_id)
    )
    return {row[0]: dict(zip(METRICS, row[1:], strict=True)) for row in session.execute(query)}


def _summaries() -> Select[OutputRow, DocumentRow]:
    return select(OutputRow, DocumentRow).join(DocumentRow).where(OutputRow.error.is_(None))


def _as_output(row: OutputRow, document: DocumentRow) -> Output:
    return Output(
        row.id,
        as_document(document),
        tuple(row.summary),
        None if row.program is None else program_from_json(row.program),
        tuple(map(program_from_json, row.alternatives)),
        {} if row.rouge1 is None else {metric: getattr(row, metric) for metric in METRICS},
        row.seconds,
        tuple(row.target),
        tuple(row.notes),
        row.sources,
    )
