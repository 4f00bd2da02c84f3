from sqlalchemy import func, select
from sqlalchemy.orm import Session

from db.tables.studies import ParticipantRow, StudyItemRow, TaskRow


def items_of(session: Session, study_id: int) -> list[StudyItemRow]:
    query = select(StudyItemRow).filter_by(study_id=study_id).order_by(StudyItemRow.id)
    return list(session.scalars(query))


def participants_of(session: Session, study_id: int) -> list[ParticipantRow]:
    query = select(ParticipantRow).filter_by(study_id=study_id).order_by(ParticipantRow.number)
    return list(session.scalars(query))


def participant_by_nonce(session: Session, nonce: str) -> ParticipantRow | None:
    return session.scalar(select(ParticipantRow).filter_by(nonce=nonce))


def last_participant_number(session: Session, study_id: int) -> int:
    return session.scalar(select(func.max(ParticipantRow.number)).filter_by(study_id=study_id)) or 0


def tasks_of(session: Session, participant_id: int) -> list[TaskRow]:
    query = select(TaskRow).filter_by(participant_id=participant_id).order_by(TaskRow.position)
    return list(session.scalars(query))
