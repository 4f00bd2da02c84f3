import secrets
from collections.abc import Collection, Iterator
from typing import Any

from sqlalchemy import Row, bindparam, func, insert, select
from sqlalchemy.orm import Session

from db.tables.drafts import ActionRow, DraftRow, PastedTextRow
from db.tables.studies import OPEN, ParticipantRow, StudyItemRow, StudyRow, TaskRow

# Built once, because every click runs them and building one costs more than running it.
_ACTIONS = (
    select(ActionRow.key, ActionRow.kind, ActionRow.target)
    .filter_by(draft_id=bindparam("draft_id"))
    .order_by(ActionRow.revision)
)
_NEW_ACTION = insert(ActionRow)
_LENGTH_IF_OPEN = (
    select(select(func.count()).where(ActionRow.draft_id == TaskRow.draft_id).scalar_subquery())
    .select_from(TaskRow)
    .filter_by(participant_id=bindparam("person"), draft_id=bindparam("draft"), finished_at=None)
    .join(ParticipantRow)
    .filter_by(nonce=bindparam("nonce"), outcome=None, exclusion=None, revisiting=None)
    .where(ParticipantRow.session_id.is_not_distinct_from(bindparam("session")))
    .join(StudyRow)
    .filter_by(state=OPEN)
    .where(StudyRow.nonce.is_not_distinct_from(bindparam("open_nonce")))
)


def add_draft(session: Session) -> DraftRow:
    draft = DraftRow(key=secrets.token_hex(8))
    session.add(draft)
    session.flush()
    return draft


def actions_of(session: Session, draft_id: int) -> list[Row[str, str, str]]:
    """Return each action's key, kind and target, oldest first."""
    return list(session.connection().execute(_ACTIONS, {"draft_id": draft_id}))


def length_if_open(session: Session, draft_id: int, person: ParticipantRow) -> int | None:
    """Count the draft's actions, if the person is at work on it and their links are unchanged."""
    links = {"nonce": person.nonce, "open_nonce": person.study.nonce, "session": person.session_id}
    wanted = {"person": person.id, "draft": draft_id, **links}
    length: int | None = session.connection().scalar(_LENGTH_IF_OPEN, wanted)
    return length


def wordings_by_item(
    session: Session, people: Collection[int]
) -> Iterator[tuple[dict[str, Any], list[str]]]:
    """Yield an item's content, and every text that these people ever gave a step of it."""
    query = select(TaskRow.item_id, ActionRow.target).where(TaskRow.participant_id.in_(people))
    query = query.join(ActionRow, ActionRow.draft_id == TaskRow.draft_id).filter_by(kind="text")
    texts: dict[int | None, list[str]] = {}
    for item_id, target in session.execute(query):
        texts.setdefault(item_id, []).append(target.partition(" ")[2])
    for item_id, given in texts.items():
        yield session.get_one(StudyItemRow, item_id).content, given


def add_action(session: Session, **columns: str | int) -> None:
    session.connection().execute(_NEW_ACTION, columns)


def pasted_text_by_key(session: Session, key: str) -> PastedTextRow | None:
    return session.scalar(select(PastedTextRow).join(DraftRow).where(DraftRow.key == key))
