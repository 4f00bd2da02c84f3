"""What importing and explaining need of a run's summaries, by the ids of their documents."""

from collections.abc import Collection, Iterator

from sqlalchemy import and_, func, select
from sqlalchemy.orm import Session

from db.repositories import visible
from db.tables.runs import DocumentRow, OutputRow, RunRow
from engine.program.serial import program_from_json
from engine.program.tree import Program


def of_documents(
    session: Session, run_id: int, among: Collection[int]
) -> dict[int, tuple[str, ...]]:
    """Hidden ones too, as an import must know what it has written."""
    query = select(OutputRow.document_id, OutputRow.summary).where(
        OutputRow.run_id == run_id, OutputRow.error.is_(None), OutputRow.document_id.in_(among)
    )
    return {document_id: tuple(summary) for document_id, summary in session.execute(query)}


def after(
    session: Session, run_id: int, document_id: int, count: int
) -> list[tuple[DocumentRow, tuple[str, ...]]]:
    query = (
        select(DocumentRow, OutputRow.summary)
        .join(OutputRow, OutputRow.document_id == DocumentRow.id)
        .where(visible.outputs_of(run_id), OutputRow.error.is_(None))
        .where(OutputRow.document_id > document_id)
        .order_by(OutputRow.document_id)
    )
    return [(row, tuple(summary)) for row, summary in session.execute(query.limit(count))]


def beside_documents(
    session: Session, run: RunRow, margin: int
) -> Iterator[tuple[str, list[str], list[str]]]:
    """Yield each document's key, sentences and any summary, up to `margin` past the run's last."""
    last = (
        select(func.max(OutputRow.document_id)).where(visible.outputs_of(run.id)).scalar_subquery()
    )
    own = and_(OutputRow.document_id == DocumentRow.id, visible.outputs_of(run.id))
    query = (
        select(DocumentRow.key, DocumentRow.sentences, OutputRow.summary)
        .outerjoin(OutputRow, own)
        .where(visible.documents_of(run.corpus_id))
        .where(DocumentRow.id <= last.correlate(None) + margin)
        .order_by(DocumentRow.id)
    )
    for key, sentences, summary in session.execute(query.execution_options(yield_per=500)):
        yield key, sentences, summary or []


def program_of(session: Session, run_id: int, document_id: int) -> Program | None:
    query = select(OutputRow.program).filter_by(run_id=run_id, document_id=document_id)
    stored = session.scalar(query)
    return None if stored is None else program_from_json(stored)
