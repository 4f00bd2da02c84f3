from datetime import datetime
from typing import Any

from sqlalchemy import Row, and_, bindparam, delete, exists, func, or_, select
from sqlalchemy.orm import Session, joinedload

from db.tables.drafts import ActionRow, DraftRow
from db.tables.studies import (
    CLOSED,
    OPEN,
    PAUSED,
    EventRow,
    GradeRow,
    ParticipantRow,
    RulingRow,
    StudyItemRow,
    StudyRow,
    TaskRow,
)

_WITH_ITEM_AND_DRAFT = joinedload(TaskRow.item), joinedload(TaskRow.draft)
# Built once, because every click runs them and building one costs more than running it.
_BY_NONCE = select(ParticipantRow).filter_by(nonce=bindparam("nonce"))
_BY_ID = select(ParticipantRow).filter_by(id=bindparam("id"))
_LAST_TASK = (
    select(TaskRow)
    .filter_by(participant_id=bindparam("participant_id"))
    .options(*_WITH_ITEM_AND_DRAFT)
    .order_by(TaskRow.position.desc())
    .limit(1)
)


def study_by_nonce(session: Session, nonce: str) -> StudyRow | None:
    return session.scalar(select(StudyRow).filter_by(nonce=nonce))


def items_of(session: Session, study_id: int) -> list[StudyItemRow]:
    query = select(StudyItemRow).filter_by(study_id=study_id).order_by(StudyItemRow.id)
    return list(session.scalars(query))


def item_outlines(session: Session, study_id: int) -> list[Row[int, str, str]]:
    """Return each item's id, document and role, without reading its content."""
    query = select(StudyItemRow.id, StudyItemRow.document, StudyItemRow.role)
    return list(session.execute(query.filter_by(study_id=study_id).order_by(StudyItemRow.id)))


def people_on_items(session: Session, study_id: int, since: datetime) -> dict[int, int]:
    """Count who has answered each item, or has it open and was active after `since`."""
    builds = exists().where(ActionRow.draft_id == TaskRow.draft_id, ActionRow.created_at > since)
    is_active = or_(ParticipantRow.active_at > since, builds)
    holds = and_(TaskRow.finished_at.is_(None), ParticipantRow.outcome.is_(None), is_active)
    query = (
        select(TaskRow.item_id, func.count())
        .join(ParticipantRow)
        .where(ParticipantRow.study_id == study_id, ParticipantRow.exclusion.is_(None))
        .where(or_(TaskRow.answer.is_not(None), holds))
        .group_by(TaskRow.item_id)
    )
    return {item_id: count for item_id, count in session.execute(query) if item_id}


def participants_of(session: Session, study_id: int) -> list[ParticipantRow]:
    query = select(ParticipantRow).filter_by(study_id=study_id).order_by(ParticipantRow.number)
    return list(session.scalars(query))


def participant_by_id(session: Session, participant_id: int) -> ParticipantRow:
    return session.scalars(_BY_ID, {"id": participant_id}).one()


def participant_by_nonce(session: Session, nonce: str) -> ParticipantRow | None:
    return session.scalar(_BY_NONCE, {"nonce": nonce})


def find_worker(session: Session, study_id: int, worker_id: str) -> ParticipantRow | None:
    """Case is ignored, but an older study may hold both `W1` and `w1`, so the same case wins."""
    query = select(ParticipantRow).filter_by(study_id=study_id)
    query = query.where(func.lower(ParticipantRow.worker_id) == worker_id.lower())
    return session.scalar(query.order_by(ParticipantRow.worker_id != worker_id, ParticipantRow.id))


def last_participant_number(session: Session, study_id: int) -> int:
    return session.scalar(select(func.max(ParticipantRow.number)).filter_by(study_id=study_id)) or 0


def last_builder_actions(session: Session, study_id: int) -> dict[int, datetime]:
    """Return, by participant, when they last acted on a program that they have not submitted."""
    query = (
        select(TaskRow.participant_id, func.max(ActionRow.created_at))
        .join(ActionRow, ActionRow.draft_id == TaskRow.draft_id)
        .join(ParticipantRow, ParticipantRow.id == TaskRow.participant_id)
        .where(ParticipantRow.study_id == study_id, TaskRow.finished_at.is_(None))
        .group_by(TaskRow.participant_id)
    )
    return {person: time for person, time in session.execute(query)}  # noqa: C416


def tasks_of(session: Session, participant_id: int) -> list[TaskRow]:
    query = select(TaskRow).filter_by(participant_id=participant_id).order_by(TaskRow.position)
    return list(session.scalars(query))


def last_task(session: Session, participant_id: int) -> TaskRow | None:
    return session.scalar(_LAST_TASK, {"participant_id": participant_id})


def task_at(session: Session, participant_id: int, position: int) -> TaskRow:
    query = select(TaskRow).filter_by(participant_id=participant_id, position=position)
    return session.scalars(query.options(*_WITH_ITEM_AND_DRAFT)).one()


def answers_to(session: Session, task: TaskRow) -> list[dict[str, Any]]:
    """Return the values of each form that was submitted for a task, from the log."""
    query = select(EventRow.detail).where(EventRow.kind.in_(("submitted", "checked")))
    query = query.filter_by(participant_id=task.participant_id, position=task.position)
    return [detail["values"] for detail in session.scalars(query)]


def tasks_in(session: Session, study_id: int) -> list[TaskRow]:
    query = select(TaskRow).join(ParticipantRow).filter_by(study_id=study_id)
    return list(session.scalars(query.order_by(ParticipantRow.number, TaskRow.position)))


def log(
    session: Session,
    about: StudyRow | ParticipantRow,
    kind: str,
    task: TaskRow | None = None,
    /,
    **detail: Any,
) -> None:
    event = EventRow(kind=kind, detail=detail, position=task.position if task else None)
    if isinstance(about, StudyRow):
        event.study_id = about.id
    else:
        event.study_id, event.participant_id = about.study_id, about.id
    session.add(event)


def events_in(session: Session, study_id: int) -> list[EventRow]:
    query = select(EventRow).filter_by(study_id=study_id).order_by(EventRow.id)
    return list(session.scalars(query))


def state_changes(session: Session, study_id: int) -> list[Row[str, datetime]]:
    """Return each state that the study was put in, with the time, oldest first."""
    query = select(EventRow.kind, EventRow.created_at).filter_by(participant_id=None)
    query = query.where(EventRow.kind.in_((OPEN, PAUSED, CLOSED)), EventRow.study_id == study_id)
    return list(session.execute(query.order_by(EventRow.id)))


def events_of(session: Session, participant_ids: list[int]) -> list[EventRow]:
    query = select(EventRow).where(EventRow.participant_id.in_(participant_ids))
    return list(session.scalars(query))


def builder_actions_in(session: Session, study_id: int) -> list[Row[int, int, ActionRow]]:
    """Return each action with its participant's id and its task's position."""
    query = (
        select(TaskRow.participant_id, TaskRow.position, ActionRow)
        .join(ActionRow, ActionRow.draft_id == TaskRow.draft_id)
        .join(ParticipantRow, ParticipantRow.id == TaskRow.participant_id)
        .where(ParticipantRow.study_id == study_id)
    )
    return list(session.execute(query.order_by(ActionRow.id)))


def rulings_in(session: Session, study_id: int) -> dict[int, RulingRow]:
    query = select(RulingRow).join(StudyItemRow).filter_by(study_id=study_id)
    return {row.item_id: row for row in session.scalars(query)}


def grades_in(session: Session, study_id: int) -> list[GradeRow]:
    """Return every grade, oldest first. Those of excluded graders are among them."""
    query = select(GradeRow).join(ParticipantRow).filter_by(study_id=study_id)
    return list(session.scalars(query.order_by(GradeRow.id)))


def delete_work_of(session: Session, participant_id: int) -> None:
    drafts = [task.draft_id for task in tasks_of(session, participant_id) if task.draft_id]
    session.execute(delete(TaskRow).filter_by(participant_id=participant_id))
    session.execute(delete(ActionRow).where(ActionRow.draft_id.in_(drafts)))
    session.execute(delete(DraftRow).where(DraftRow.id.in_(drafts)))
    session.execute(delete(EventRow).filter_by(participant_id=participant_id))
    session.execute(delete(GradeRow).filter_by(grader_id=participant_id))


def delete_items(session: Session, study_id: int) -> None:
    for ruling in rulings_in(session, study_id).values():
        session.delete(ruling)
    session.execute(delete(StudyItemRow).filter_by(study_id=study_id))


def delete_study(session: Session, study_id: int) -> None:
    for person in participants_of(session, study_id):
        delete_work_of(session, person.id)
    delete_items(session, study_id)
    session.execute(delete(EventRow).filter_by(study_id=study_id))
    session.execute(delete(ParticipantRow).filter_by(study_id=study_id))
    session.execute(delete(StudyRow).filter_by(id=study_id))
