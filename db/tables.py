"""The tables. Any change here needs a migration; a test compares the two."""

from datetime import UTC, datetime
from typing import Annotated, Any

from sqlalchemy import JSON, ForeignKey, Index, MetaData, UniqueConstraint
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship


def now() -> datetime:
    """Return the time in UTC. It is stored without a zone, which SQLite could not keep."""
    return datetime.now(UTC).replace(tzinfo=None)


Id = Annotated[int, mapped_column(primary_key=True)]
Unique = Annotated[str, mapped_column(unique=True)]
Created = Annotated[datetime, mapped_column(default=now)]
JsonList = Annotated[list[Any], mapped_column(JSON(none_as_null=True))]
JsonObject = Annotated[dict[str, Any], mapped_column(JSON(none_as_null=True))]


class Base(DeclarativeBase):
    # SQLite can alter only those constraints that have names.
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )


class CorpusRow(Base):
    __tablename__ = "corpora"

    id: Mapped[Id]
    name: Mapped[Unique]
    note: Mapped[str] = mapped_column(default="")
    created_at: Mapped[Created]


class DocumentRow(Base):
    """`key` is the id that the user's file gave. `id` follows the order of import."""

    __tablename__ = "documents"
    __table_args__ = (UniqueConstraint("corpus_id", "key"), Index(None, "corpus_id", "id"))

    id: Mapped[Id]
    corpus_id: Mapped[int] = mapped_column(ForeignKey("corpora.id"))
    key: Mapped[str]
    sentences: Mapped[JsonList]
    reference: Mapped[JsonList]


class AdapterRow(Base):
    __tablename__ = "adapters"

    digest: Mapped[str] = mapped_column(primary_key=True)
    content: Mapped[bytes]


class ModuleSetRow(Base):
    __tablename__ = "module_sets"

    fingerprint: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    definition: Mapped[str]


class StepRow(Base):
    """`key` hashes the fingerprint, the module and the inputs, which are too long to index."""

    __tablename__ = "steps"

    key: Mapped[str] = mapped_column(primary_key=True)
    fingerprint: Mapped[str] = mapped_column(ForeignKey("module_sets.fingerprint"))
    module: Mapped[str]
    inputs: Mapped[JsonList]
    candidates: Mapped[JsonList]


class RunRow(Base):
    """`fingerprint` is null for a run whose steps were made elsewhere."""

    __tablename__ = "runs"

    id: Mapped[Id]
    name: Mapped[Unique]
    corpus_id: Mapped[int] = mapped_column(ForeignKey("corpora.id"))
    system: Mapped[str]
    settings: Mapped[JsonObject]
    fingerprint: Mapped[str | None] = mapped_column(ForeignKey("module_sets.fingerprint"))
    created_at: Mapped[Created]

    corpus: Mapped[CorpusRow] = relationship(lazy="joined")


class OutputRow(Base):
    """A run's summary of one document, or its error. Scores are null with no reference."""

    __tablename__ = "outputs"
    __table_args__ = (UniqueConstraint("run_id", "document_id"),)

    id: Mapped[Id]
    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"))
    document_id: Mapped[int] = mapped_column(ForeignKey("documents.id"), index=True)
    summary: Mapped[JsonList]
    program: Mapped[JsonList | None]
    alternatives: Mapped[JsonList]
    error: Mapped[str | None]
    seconds: Mapped[float | None]
    rouge1: Mapped[float | None]
    rouge2: Mapped[float | None]
    rougeL: Mapped[float | None] = mapped_column("rouge_l")
    rougeLsum: Mapped[float | None] = mapped_column("rouge_lsum")


class JobRow(Base):
    """Model work for the worker. `key` hashes the kind and payload, so no job is queued twice."""

    __tablename__ = "jobs"
    __table_args__ = (Index(None, "state", "priority", "id"),)

    id: Mapped[Id]
    key: Mapped[Unique]
    kind: Mapped[str]
    payload: Mapped[JsonObject]
    priority: Mapped[int]
    state: Mapped[str]
    result: Mapped[JsonObject | None]
    error: Mapped[str | None]
    created_at: Mapped[Created]


class DraftRow(Base):
    """A program under construction. Its state is its actions, replayed."""

    __tablename__ = "drafts"

    id: Mapped[Id]
    key: Mapped[Unique]


class ActionRow(Base):
    __tablename__ = "actions"
    __table_args__ = (UniqueConstraint("draft_id", "revision"), UniqueConstraint("draft_id", "key"))

    id: Mapped[Id]
    draft_id: Mapped[int] = mapped_column(ForeignKey("drafts.id"))
    revision: Mapped[int]
    key: Mapped[str]
    kind: Mapped[str]
    target: Mapped[str]
    created_at: Mapped[Created]


class SketchRow(Base):
    """A text that was pasted into the playground."""

    __tablename__ = "sketches"

    id: Mapped[Id]
    sentences: Mapped[JsonList]
    summary: Mapped[JsonList]
    fingerprint: Mapped[str] = mapped_column(ForeignKey("module_sets.fingerprint"))
    draft_id: Mapped[int] = mapped_column(ForeignKey("drafts.id"))
    created_at: Mapped[Created]

    draft: Mapped[DraftRow] = relationship(lazy="joined")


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
