"""What an NLI model made of each summary and its steps."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Select, exists, func, select
from sqlalchemy.orm import Session

from db.repositories import visible
from db.tables.runs import EntailmentRow, ListingRow


def save(session: Session, output_id: int, kind: str, signature: str, scores: list[Any]) -> None:
    session.merge(EntailmentRow(output_id=output_id, kind=kind, signature=signature, scores=scores))


def of_output(session: Session, output_id: int) -> dict[str, list[Any]]:
    query = select(EntailmentRow).filter_by(output_id=output_id)
    return {row.kind: row.scores for row in session.scalars(query)}


def signatures(session: Session, output_id: int) -> dict[str, str]:
    query = select(EntailmentRow.kind, EntailmentRow.signature).filter_by(output_id=output_id)
    return dict(session.execute(query.order_by(EntailmentRow.kind)).all())


def of_steps(session: Session, output_id: int) -> EntailmentRow | None:
    return session.get(EntailmentRow, (output_id, "steps"))


def of_run(session: Session, run_id: int, kind: str) -> dict[int, EntailmentRow]:
    """Return the rows by document, in the order of import."""
    query = (
        select(ListingRow.document_id, EntailmentRow)
        .join(EntailmentRow, EntailmentRow.output_id == ListingRow.output_id)
        .where(ListingRow.run_id == run_id, EntailmentRow.kind == kind)
        .order_by(ListingRow.document_id)
    )
    return {document_id: row for document_id, row in session.execute(query)}  # noqa: C416


def count_in_run(session: Session, run_id: int, kind: str) -> int:
    # From the verdicts to their listings, and not through every listing of the run.
    is_own = exists().where(
        ListingRow.output_id == EntailmentRow.output_id, ListingRow.run_id + 0 == run_id
    )
    return session.scalar(select(func.count()).where(EntailmentRow.kind == kind, is_own)) or 0


def missing(
    session: Session, run_id: int, kinds: Sequence[str], signature: str, limit: int | None
) -> dict[int, list[str]]:
    """Return, for each of the run's first summaries, the kinds that this model has yet to score."""
    listed: Select[int] = select(ListingRow.output_id).where(visible.listings_of(run_id))
    query = select(EntailmentRow.output_id, EntailmentRow.kind).where(
        EntailmentRow.output_id.in_(listed), EntailmentRow.signature == signature
    )
    done = {(output_id, kind) for output_id, kind in session.execute(query)}
    return {
        output_id: [kind for kind in kinds if (output_id, kind) not in done]
        for output_id in session.scalars(listed.order_by(ListingRow.document_id).limit(limit))
    }
