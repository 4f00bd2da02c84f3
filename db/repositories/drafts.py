import secrets

from sqlalchemy import select
from sqlalchemy.orm import Session

from db.tables.drafts import ActionRow, DraftRow, SketchRow


def add_draft(session: Session) -> DraftRow:
    draft = DraftRow(key=secrets.token_hex(8))
    session.add(draft)
    session.flush()
    return draft


def actions_of(session: Session, draft_id: int) -> list[ActionRow]:
    query = select(ActionRow).filter_by(draft_id=draft_id).order_by(ActionRow.revision)
    return list(session.scalars(query))


def sketch_by_key(session: Session, key: str) -> SketchRow | None:
    return session.scalar(select(SketchRow).join(DraftRow).where(DraftRow.key == key))
