"""Studies, their participants and everything that they did."""

from datetime import datetime

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from db.tables.base import Base, Created, Hideable, Id, JsonObject, Unique
from db.tables.drafts import DraftRow

OPEN, PAUSED, CLOSED = "open", "paused", "closed"


class StudyRow(Hideable, Base):
    """`nonce` is half of the open link, and null while there is none.

    `taken_by` marks a copy of a study whose participants are all one model, and names both.
    """

    __tablename__ = "studies"

    id: Mapped[Id]
    name: Mapped[Unique]
    kind: Mapped[str]
    protocol: Mapped[JsonObject]
    state: Mapped[str] = mapped_column(default=OPEN)
    nonce: Mapped[str | None] = mapped_column(unique=True)
    frozen_at: Mapped[datetime | None]
    taken_by: Mapped[JsonObject | None]
    created_at: Mapped[Created]


class StudyItemRow(Base):
    """Something that a study shows. `content` is a copy, and the key keeps its run in place."""

    __tablename__ = "study_items"

    id: Mapped[Id]
    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"), index=True)
    output_id: Mapped[int | None] = mapped_column(ForeignKey("outputs.id"), index=True)
    document: Mapped[str]
    role: Mapped[str]
    content: Mapped[JsonObject]


class ParticipantRow(Base):
    """`nonce` is half of a link, and null once it is revoked. The other half needs the secret.

    `place` is the person's seat in the seeded order of arms. `exclusion` is the reason for one.
    `session_id` is the crowd platform's, which the open link must then bring with the worker id.
    `revisiting` is the position of an earlier task that they have gone back to.
    """

    __tablename__ = "participants"
    __table_args__ = (
        UniqueConstraint("study_id", "number"),
        UniqueConstraint("study_id", "worker_id"),
    )

    id: Mapped[Id]
    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"))
    number: Mapped[int]
    is_grader: Mapped[bool] = mapped_column(default=False)
    nonce: Mapped[str | None] = mapped_column(unique=True)
    worker_id: Mapped[str | None]
    session_id: Mapped[str | None]
    revisiting: Mapped[int | None]
    place: Mapped[int | None]
    planned_items: Mapped[int] = mapped_column(default=0)
    outcome: Mapped[str | None]
    exclusion: Mapped[str | None]
    consented_at: Mapped[datetime | None]
    active_at: Mapped[datetime | None]
    created_at: Mapped[Created]

    study: Mapped[StudyRow] = relationship(lazy="joined")


class TaskRow(Base):
    """One screen of a participant's path, made when they reach it. The last is where they are.

    It is `number` of `count` in its phase. `entered` is a form's state before it is submitted.
    """

    __tablename__ = "tasks"
    __table_args__ = (UniqueConstraint("participant_id", "position"),)

    id: Mapped[Id]
    participant_id: Mapped[int] = mapped_column(ForeignKey("participants.id"))
    position: Mapped[int]
    phase: Mapped[str]
    number: Mapped[int]
    count: Mapped[int]
    item_id: Mapped[int | None] = mapped_column(ForeignKey("study_items.id"), index=True)
    draft_id: Mapped[int | None] = mapped_column(ForeignKey("drafts.id"), index=True)
    entered: Mapped[JsonObject | None]
    answer: Mapped[JsonObject | None]
    skip_reason: Mapped[str | None]
    comment: Mapped[str | None]
    started_at: Mapped[Created]
    finished_at: Mapped[datetime | None]

    item: Mapped[StudyItemRow | None] = relationship()
    draft: Mapped[DraftRow | None] = relationship()


class EventRow(Base):
    """A line of the action log. The builder's actions are kept with their drafts."""

    __tablename__ = "study_events"

    id: Mapped[Id]
    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"), index=True)
    participant_id: Mapped[int | None] = mapped_column(ForeignKey("participants.id"), index=True)
    position: Mapped[int | None]
    kind: Mapped[str]
    detail: Mapped[JsonObject]
    created_at: Mapped[Created]


class RulingRow(Base):
    """An adjudicator's marks for a step. The ratings themselves stay as they were."""

    __tablename__ = "rulings"

    item_id: Mapped[int] = mapped_column(ForeignKey("study_items.id"), primary_key=True)
    marks: Mapped[JsonObject]
    note: Mapped[str]


class QuestionRow(Base):
    """`source` says where the question came from, for the report's methods."""

    __tablename__ = "questions"

    id: Mapped[Id]
    document_id: Mapped[int] = mapped_column(
        ForeignKey("documents.id", ondelete="CASCADE"), index=True
    )
    question: Mapped[str]
    answer: Mapped[str]
    source: Mapped[str]


class GradeRow(Base):
    """`key` hashes a question and an answer, so that equal answers always get the same grade."""

    __tablename__ = "grades"
    __table_args__ = (UniqueConstraint("grader_id", "key"),)

    id: Mapped[Id]
    grader_id: Mapped[int] = mapped_column(ForeignKey("participants.id"))
    key: Mapped[str]
    score: Mapped[float]
