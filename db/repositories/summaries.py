"""What importing and explaining need of a run's summaries, by the ids of their documents."""

from collections.abc import Collection

from sqlalchemy import select
from sqlalchemy.orm import Session

from db.tables.runs import DocumentRow, OutputRow
from engine.program.serial import program_from_json
from engine.program.tree import Program


def of_documents(
    session: Session, run_id: int, among: Collection[int]
) -> dict[int, tuple[str, ...]]:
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
        .where(OutputRow.run_id == run_id, OutputRow.error.is_(None))
        .where(OutputRow.document_id > document_id)
        .order_by(OutputRow.document_id)
    )
    return [(row, tuple(summary)) for row, summary in session.execute(query.limit(count))]


def program_of(session: Session, run_id: int, document_id: int) -> Program | None:
    query = select(OutputRow.program).filter_by(run_id=run_id, document_id=document_id)
    stored = session.scalar(query)
    return None if stored is None else program_from_json(stored)
