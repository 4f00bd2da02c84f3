"""Studies, their participants and everything that they did."""

from datetime import datetime

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from db.tables.base import Base, Created, Id, JsonObject, Unique


class StudyRow(Base):
    __tablename__ = "studies"

    id: Mapped[Id]
    name: Mapped[Unique]
    kind: Mapped[str]
    protocol: Mapped[JsonObject]
    created_at: Mapped[Created]


class StudyItemRow(Base):
    """An output that a study shows, and in which role. The key stops it from being deleted."""

    __tablename__ = "study_items"

    id: Mapped[Id]
    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"), index=True)
    output_id: Mapped[int] = mapped_column(ForeignKey("outputs.id"), index=True)
    role: Mapped[str]


class ParticipantRow(Base):
    """`nonce` is half of a link. The other half needs the secret, which is kept elsewhere."""

    __tablename__ = "participants"
    __table_args__ = (UniqueConstraint("study_id", "number"),)

    id: Mapped[Id]
    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"))
    number: Mapped[int]
    nonce: Mapped[Unique]
    created_at: Mapped[Created]

    study: Mapped[StudyRow] = relationship(lazy="joined")


class TaskRow(Base):
    """One screen of a participant's path. The first unfinished task is where they are."""

    __tablename__ = "tasks"
    __table_args__ = (UniqueConstraint("participant_id", "position"),)

    id: Mapped[Id]
    participant_id: Mapped[int] = mapped_column(ForeignKey("participants.id"))
    position: Mapped[int]
    phase: Mapped[str]
    item_id: Mapped[int | None] = mapped_column(ForeignKey("study_items.id"))
    draft_id: Mapped[int | None] = mapped_column(ForeignKey("drafts.id"))
    answer: Mapped[JsonObject | None]
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]
