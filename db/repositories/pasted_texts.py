"""What has been done with the playground's texts."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from db.tables.drafts import ActionRow, PastedTextRow

COPIED = "copy-"  # The start of the key of each action that set up a copy.


class Recent(NamedTuple):
    row: PastedTextRow
    changed_at: datetime
    copied_actions: int
    own_actions: int


def recent(session: Session, count: int) -> list[Recent]:
    """Return the texts that were pasted or built on last, the latest first."""
    its = ActionRow.draft_id == PastedTextRow.draft_id
    is_copied = ActionRow.key.startswith(COPIED)
    last = select(func.max(ActionRow.created_at)).where(its).scalar_subquery()
    changed_at = func.coalesce(last, PastedTextRow.created_at)
    counts = (
        select(func.count()).where(its, kind).scalar_subquery() for kind in (is_copied, ~is_copied)
    )
    query = select(PastedTextRow, changed_at, *counts)
    query = query.order_by(changed_at.desc(), PastedTextRow.id.desc()).limit(count)
    return [Recent(*columns) for columns in session.execute(query)]


def copied_trees(session: Session, draft_id: int) -> int:
    """Return how many trees the program had that this draft began as a copy of."""
    query = select(func.count()).where(ActionRow.draft_id == draft_id)
    roots = ActionRow.key.startswith(COPIED), ActionRow.kind.in_(["use", "unsourced"])
    return session.scalar(query.where(*roots)) or 0
