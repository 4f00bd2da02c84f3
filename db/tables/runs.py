"""Corpora, module sets and runs."""

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from db.tables.base import Base, Created, Hideable, Id, JsonList, JsonObject, Unique


class CorpusRow(Hideable, Base):
    __tablename__ = "corpora"

    id: Mapped[Id]
    name: Mapped[Unique]
    note: Mapped[str] = mapped_column(default="")
    created_at: Mapped[Created]


class DocumentRow(Base):
    """`key` is the id that the user's file gave. `id` follows the order of import.

    `other_references` is null in a document that version 1 stored.
    """

    __tablename__ = "documents"
    __table_args__ = (UniqueConstraint("corpus_id", "key"), Index(None, "corpus_id", "id"))

    id: Mapped[Id]
    corpus_id: Mapped[int] = mapped_column(ForeignKey("corpora.id"))
    key: Mapped[str]
    sentences: Mapped[JsonList]
    reference: Mapped[JsonList]
    other_references: Mapped[JsonList | None]


class RowOrderRow(Base):
    """The document's key for each row of one import, or null for a row that was skipped."""

    __tablename__ = "row_orders"

    id: Mapped[Id]
    corpus_id: Mapped[int] = mapped_column(ForeignKey("corpora.id", ondelete="CASCADE"))
    keys: Mapped[JsonList]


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


class RunRow(Hideable, Base):
    """`fingerprint` is null for a run whose steps were made elsewhere.

    `source` is the run whose summaries this one explains, or whose extracts it builds on.
    """

    __tablename__ = "runs"

    id: Mapped[Id]
    name: Mapped[Unique]
    corpus_id: Mapped[int] = mapped_column(ForeignKey("corpora.id"))
    system: Mapped[str]
    settings: Mapped[JsonObject]
    fingerprint: Mapped[str | None] = mapped_column(ForeignKey("module_sets.fingerprint"))
    source_id: Mapped[int | None] = mapped_column(ForeignKey("runs.id"))
    created_at: Mapped[Created]

    corpus: Mapped[CorpusRow] = relationship(lazy="joined")
    source: Mapped["RunRow | None"] = relationship(remote_side="RunRow.id")


class OutputRow(Base):
    """A run's summary of one document, or its error. Scores are null with no reference.

    `target` holds the sentences that a searched program set out to explain, and `sources` the
    zero-based document sentences of each. Triggers on this table keep
    the text index, `output_text`: see `db.repositories.text_index`.
    """

    __tablename__ = "outputs"
    __table_args__ = (UniqueConstraint("run_id", "document_id"),)

    id: Mapped[Id]
    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"))
    document_id: Mapped[int] = mapped_column(ForeignKey("documents.id"), index=True)
    summary: Mapped[JsonList]
    program: Mapped[JsonList | None]
    alternatives: Mapped[JsonList]
    target: Mapped[JsonList]
    sources: Mapped[JsonList | None]
    notes: Mapped[JsonList]
    error: Mapped[str | None]
    seconds: Mapped[float | None]
    rouge1: Mapped[float | None]
    rouge2: Mapped[float | None]
    rougeL: Mapped[float | None] = mapped_column("rouge_l")
    rougeLsum: Mapped[float | None] = mapped_column("rouge_lsum")


def _output_key() -> Mapped[int]:
    return mapped_column(ForeignKey("outputs.id", ondelete="CASCADE"), primary_key=True)


class ListingRow(Base):
    """What a summary is sorted by. Each order has an index, so a page reads only its own rows."""

    __tablename__ = "listings"
    __table_args__ = tuple(
        Index(None, "run_id", order)
        for order in (
            *("document_id", "rouge1", "rouge2", "rouge_l", "rouge_lsum"),
            *("words", "height", "steps", "flags", "unexplained", "support"),
        )
    )

    output_id: Mapped[int] = _output_key()
    run_id: Mapped[int]
    document_id: Mapped[int]
    rouge1: Mapped[float | None]
    rouge2: Mapped[float | None]
    rougeL: Mapped[float | None] = mapped_column("rouge_l")
    rougeLsum: Mapped[float | None] = mapped_column("rouge_lsum")
    words: Mapped[int]
    reference_words: Mapped[int]
    height: Mapped[int | None]
    steps: Mapped[int | None]
    flags: Mapped[int]
    unexplained: Mapped[float | None]
    support: Mapped[float | None]


class TagRow(Base):
    """What a summary is filtered by, such as `module:fusion`, and how often it applies."""

    __tablename__ = "tags"
    __table_args__ = (Index(None, "run_id", "tag", "output_id"), {"sqlite_with_rowid": False})

    output_id: Mapped[int] = _output_key()
    tag: Mapped[str] = mapped_column(primary_key=True)
    run_id: Mapped[int]
    uses: Mapped[int]


class TallyRow(Base):
    """A tag's totals in a run, kept as summaries are saved so that no page has to count."""

    __tablename__ = "tallies"

    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)
    tag: Mapped[str] = mapped_column(primary_key=True)
    documents: Mapped[int]
    uses: Mapped[int]


class BinRow(Base):
    """How many of a run's summaries have a measure in the bin that starts at `low`, and its sum."""

    __tablename__ = "bins"

    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)
    measure: Mapped[str] = mapped_column(primary_key=True)
    low: Mapped[int] = mapped_column(primary_key=True)
    documents: Mapped[int]
    total: Mapped[float]


class AnnotationRow(Base):
    __tablename__ = "annotations"

    output_id: Mapped[int] = _output_key()
    bookmarked: Mapped[bool]
    note: Mapped[str]


class EntailmentRow(Base):
    """A fact check's verdicts of one kind, which `db.repositories.verdicts` reads."""

    __tablename__ = "entailments"

    output_id: Mapped[int] = _output_key()
    kind: Mapped[str] = mapped_column(primary_key=True)
    signature: Mapped[str]
    scores: Mapped[JsonList]
