"""Stores the documents that an import has read, and knows one again however it was split before."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from db.database import Database
from db.repositories import corpora
from db.repositories.additions import Addition
from db.repositories.references import NewReferences
from db.tables.runs import CorpusRow, DocumentRow
from engine.corpus.document import Document
from engine.corpus.readers.documents import MADE_ID_CHARACTERS, spelling
from engine.corpus.readers.summaries import Summary
from engine.errors import SumprogError
from study.runs.import_report import ImportReport
from study.runs.spool import Spool


class DocumentEntry(NamedTuple):
    """`spelt` holds the spellings of the document and its first reference cell, markup and all."""

    place: str
    position: int
    document: Document
    spelt: tuple[str, str]
    by_run: dict[str, Summary]
    has_id: bool
    is_reference_chosen: bool


class DocumentStore:
    """References for documents that were there without any are left in `later`."""

    def __init__(
        self,
        addition: Addition,
        corpus: CorpusRow,
        report: ImportReport,
        later: Spool[Any],
        is_new: bool,
    ) -> None:
        self.addition, self.corpus, self.report = addition, corpus, report
        self.later, self.is_new = later, is_new
        self.stored = StoredDocuments(addition.database, corpus.id)
        self.given: dict[int, int] = {}  # The hash of the references that each row is to get.

    def add(self, batch: Sequence[DocumentEntry]) -> list[str]:
        """Return the id under which the corpus has each."""
        stored = self.stored.by_key([entry.document.id for entry in batch])
        new: dict[str, Document] = {}
        keys = []
        for entry in batch:
            document = entry.document
            row = stored.get(document.id) or self.stored.under_older_id(entry)
            row = row or self._with_same_text(entry, is_repeat=document.id in new)
            known = corpora.as_document(row) if row else new.setdefault(document.id, document)
            if known != document and not (row and self._is_reconciled(row, entry)):
                raise _clash(entry, known)
            keys.append(known.id)
        self.addition.add_documents(self.corpus, new.values())
        self.report.added += len(new)
        return keys

    def _with_same_text(self, entry: DocumentEntry, is_repeat: bool) -> DocumentRow | None:
        """An id that we made stands for the references too, so it changes when they are added."""
        if entry.has_id or self.is_new:
            return None
        wanted, rows = entry.document.references, self.stored.with_text(entry.document.sentences)
        for row in rows:
            if not entry.document.reference or corpora.as_document(row).references == wanted:
                return row
        found = next((row for row in rows if self._can_take(row, entry)), None)
        self.report.repeated_texts += bool(rows and not found and not is_repeat)
        return found

    def _is_reconciled(self, row: DocumentRow, entry: DocumentEntry) -> bool:
        """Whether the entry is this document, but for its references or how it was read."""
        document = entry.document
        if not self.is_new and _has_text_of(row, entry):
            if document.reference and self._can_take(row, entry):
                if row.id not in self.given:
                    self.given[row.id] = hash(document.references)
                    self.later.add([NewReferences(row.id, document.references)])
                    self.report.given_references += 1
                return True
            if row.reference and not document.reference:
                self.report.without_reference = max(self.report.without_reference - 1, 0)
                return True
        if replace(corpora.as_document(row), id=document.id) == document:
            return True
        is_same = _was_read_from(row, entry)
        self.report.kept_as_stored += is_same
        return is_same

    def _can_take(self, row: DocumentRow, entry: DocumentEntry) -> bool:
        """Version 1 guessed fewer columns, and a command that worked then adds nothing now."""
        if row.other_references is None and not entry.is_reference_chosen:
            return False
        wanted = hash(entry.document.references)
        return not row.reference and self.given.get(row.id, wanted) == wanted


class StoredDocuments:
    """Finds a corpus's documents, with those that an import has not shown yet."""

    def __init__(self, database: Database, corpus_id: int) -> None:
        self.database, self.corpus_id = database, corpus_id

    def by_key(self, keys: Sequence[str]) -> dict[str, DocumentRow]:
        with self.database.read() as session:
            return corpora.documents_by_key(session, self.corpus_id, keys, hidden_too=True)

    def of_summaries(self, batch: Sequence[Summary]) -> list[DocumentRow]:
        found = self.by_key([entry.key for entry in batch])
        return [found.get(entry.key) or self._repeated_by(entry) for entry in batch]

    def under_older_id(self, entry: DocumentEntry) -> DocumentRow | None:
        """Version 1 made its ids from sentences that may be split otherwise now."""
        if keys := self._older_ids.get(entry.spelt[0]):
            rows = self.by_key(keys).values()
            return next((row for row in rows if _was_read_from(row, entry)), None)
        return None

    def with_text(self, sentences: Sequence[str]) -> list[DocumentRow]:
        """Return those with an id that we made, in the order of import."""
        keys = self._made_ids.get(spelling(sentences))
        return sorted(self.by_key(keys).values(), key=lambda row: row.id) if keys else []

    def _repeated_by(self, summary: Summary) -> DocumentRow:
        if (
            summary.document_spelt
            and len(keys := self._made_ids.get(summary.document_spelt, [])) == 1
        ):
            return self.by_key(keys)[keys[0]]
        raise SumprogError(
            f"{summary.place}: the corpus has no document '{summary.key}'. Import the documents "
            "first, or match rows to documents with --in-order."
        )

    @cached_property
    def _older_ids(self) -> dict[str, list[str]]:
        return self._ids_by_spelling(only_version_1=True)

    @cached_property
    def _made_ids(self) -> dict[str, list[str]]:
        return self._ids_by_spelling(only_version_1=False)

    def _ids_by_spelling(self, only_version_1: bool) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        with self.database.read() as session:
            for key, sentences in corpora.texts_with_ids_of_length(
                session, self.corpus_id, MADE_ID_CHARACTERS, only_version_1
            ):
                found.setdefault(spelling(sentences), []).append(key)
        return found


def _has_text_of(row: DocumentRow, entry: DocumentEntry) -> bool:
    return spelling(row.sentences) in (entry.spelt[0], spelling(entry.document.sentences))


def _was_read_from(row: DocumentRow, entry: DocumentEntry) -> bool:
    if not _has_text_of(row, entry):
        return False
    is_same = spelling(row.reference) in (entry.spelt[1], spelling(entry.document.reference))
    if row.other_references is None:  # Version 1 knew fewer columns, and kept one reference.
        return is_same or not row.reference
    others = list(map(spelling, entry.document.other_references))
    return is_same and (
        not row.other_references or [*map(spelling, row.other_references)] == others
    )


def _clash(entry: DocumentEntry, known: Document) -> SumprogError:
    problem = (
        f"{entry.place}: the id '{known.id}' already belongs to a different document or reference. "
        "Change the id, or import into another corpus."
    )
    if known.sentences == entry.document.sentences:
        problem += " If the file has a row for each system, name their column with --system-by."
    return SumprogError(problem)
