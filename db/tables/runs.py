"""Corpora, module sets and runs."""

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from db.tables.base import Base, Created, Id, JsonList, JsonObject, Unique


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
