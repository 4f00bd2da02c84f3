"""Stores what an import has read, and knows it again however it was split or cleaned before."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from db.database import Database
from db.repositories import corpora, names, new_outputs, summaries
from db.repositories.additions import Addition
from db.repositories.new_outputs import NewOutput
from db.tables.runs import CorpusRow, DocumentRow, RunRow
from engine.corpus.document import Document
from engine.corpus.readers.documents import MADE_ID_CHARACTERS, spelling
from engine.corpus.readers.summaries import Summary
from engine.errors import SumprogError
from engine.program.tree import Program
from study.runs.import_report import ImportReport

SYSTEM = "imported"
MAX_SYSTEMS = 200


class DocumentEntry(NamedTuple):
    """`spelt` holds the spellings of the document and its first reference cell, markup and all."""

    place: str
    position: int
    document: Document
    spelt: tuple[str, str]
    by_run: dict[str, Summary]


class ImportStore:
    """Decides what is new while no lock is held, and gives that to the `addition`."""

    def __init__(self, addition: Addition, corpus: CorpusRow, report: ImportReport) -> None:
        self.addition, self.corpus, self.report = addition, corpus, report
        self.stored = StoredDocuments(addition.database, corpus.id)
        self.runs: dict[str, RunRow] = {}
        self.new_run_ids: list[int] = []
        self.are_references = 0

    def add_documents(self, batch: Sequence[DocumentEntry]) -> list[str]:
        """Return the id under which the corpus has each."""
        stored = self.stored.by_key([entry.document.id for entry in batch])
        new: dict[str, Document] = {}
        keys = []
        for entry in batch:
            document = entry.document
            row = stored.get(document.id) or self.stored.under_older_id(entry)
            known = corpora.as_document(row) if row else new.setdefault(document.id, document)
            if known != document:
                if not row or not _was_read_from(row, entry):
                    raise _clash(entry, known)
                self.report.kept_as_stored += 1
            keys.append(known.id)
        self.addition.add_documents(self.corpus, new.values())
        self.report.added += len(new)
        return keys

    def add_summaries(self, by_run: Mapping[str, Sequence[Summary]]) -> int:
        """Return how many were new."""
        if len(self.runs.keys() | by_run.keys()) > MAX_SYSTEMS:
            raise SumprogError(f"Over the limit of {MAX_SYSTEMS} systems. Check --system-by.")
        outputs: list[tuple[RunRow, NewOutput]] = []
        for name, batch in by_run.items():
            run = self._run(name)
            new = self._new_outputs(run, batch)
            self.report.runs[name] = self.report.runs.get(name, 0) + len(new)
            outputs += ((run, output) for output in new)
        self.addition.add_outputs(outputs)
        return len(outputs)

    def _new_outputs(self, run: RunRow, batch: Sequence[Summary]) -> list[NewOutput]:
        documents = self.stored.of_summaries(batch)
        new: list[NewOutput] = []
        unsaved: dict[int, Program | None] = {}
        with self.addition.database.read() as session:
            known = summaries.of_documents(session, run.id, [row.id for row in documents])

            def program_of(key: int) -> Program | None:
                return (
                    unsaved[key] if key in unsaved else summaries.program_of(session, run.id, key)
                )

            for entry, document in zip(batch, documents, strict=True):
                summary, programs = entry.resolved(document.sentences)
                references = corpora.as_document(document).references
                self.are_references += not programs and spelling(summary) in map(
                    spelling, references
                )
                if document.id not in known:
                    new.append(new_outputs.prepare(document, summary, programs))
                    known[document.id], unsaved[document.id] = summary, next(iter(programs), None)
                elif known[document.id] != summary and spelling(known[document.id]) == entry.spelt:
                    self.report.kept_as_stored += 1
                elif known[document.id] != summary or (
                    programs and programs[0] != program_of(document.id)
                ):
                    raise SumprogError(
                        f"{entry.place}: the run already has another summary or program of "
                        f"'{entry.key}'. Import into another run or, if the file has a row for "
                        "each system, name the systems' column with --system-by."
                    )
        return new

    def _run(self, name: str) -> RunRow:
        if name not in self.runs:
            with self.addition.database.read() as session:
                row = names.find(session, RunRow, name)
            if row and (row.corpus_id, row.system) == (self.corpus.id, SYSTEM):
                self.runs[name] = self.addition.extend(row)
            else:
                row = RunRow(name=name, corpus_id=self.corpus.id, system=SYSTEM, settings={})
                self.runs[name] = self.addition.create(row)
                self.new_run_ids.append(row.id)
        return self.runs[name]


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


def _was_read_from(row: DocumentRow, entry: DocumentEntry) -> bool:
    text, reference = entry.spelt
    if spelling(row.sentences) not in (text, spelling(entry.document.sentences)):
        return False
    is_same = spelling(row.reference) in (reference, spelling(entry.document.reference))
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
