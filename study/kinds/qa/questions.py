"""Questions about a corpus's documents, imported or written from each reference summary."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy.orm import Session

from db.repositories import corpora, names, questions
from db.repositories.questions import NewQuestion
from db.tables.runs import CorpusRow, DocumentRow
from engine.batching import batches_of
from engine.corpus.document import Document
from engine.corpus.readers import read_rows
from engine.corpus.readers.columns import ID, Role
from engine.corpus.readers.rows import Row
from engine.corpus.readers.source import ReadOptions
from engine.errors import SumprogError
from study.builder.typed_text import storable_text
from study.workspace.workspace import Workspace

MAX_QUESTIONS_PER_DOCUMENT = 20
ROWS_PER_READ = 500
WRITTEN_HERE = "written by the researchers from the reference summaries"

Pair = tuple[str, str]

_ID = ID._replace(option="one column of that name")
_QUESTIONS, _QUESTION, _ANSWER = (
    Role(name, "one column of that name", ((name,),))
    for name in ("questions", "question", "answer")
)


@dataclass(slots=True)
class QuestionImport:
    added: int = 0
    already_there: int = 0


def import_questions(
    workspace: Workspace,
    path: str | Path,
    corpus: str,
    *,
    source: str | None = None,
    encoding: str | None = None,
) -> QuestionImport:
    """Add questions from rows with an id and either a question and an answer, or a list of them."""
    source = source or f"imported from {Path(path).name}"
    rows = [
        (Row(row.place, {}), row.identifier(row.column(_ID)), _pairs_in(row))
        for row in read_rows(Path(path), ReadOptions(encoding=encoding))
    ]
    if not (given := sum(len(pairs) for *_, pairs in rows)):
        raise SumprogError(f"There are no questions in {path}, so nothing was imported.")
    while True:  # Checked with no lock held, and so again if someone wrote a question meanwhile.
        with workspace.database.read() as session:
            corpus_row, before = names.get(session, CorpusRow, corpus), questions.version(session)
            new = _new_in(session, corpus_row.id, rows)
        with workspace.database.write() as session:
            names.check_not_deleted(session, corpus_row)
            if questions.version(session) == before:
                questions.add(session, new, source)
                return QuestionImport(len(new), given - len(new))


def read_questions(workspace: Workspace, corpus: str) -> dict[str, list[Pair]]:
    with workspace.database.read() as session:
        found = questions.questions_in(session, names.get(session, CorpusRow, corpus).id)
        return {key: [(row.question, row.answer) for row in rows] for key, rows in found.items()}


def read_document(workspace: Workspace, corpus: str, number: int) -> Document:
    """Return a corpus's document by its place in the order of import, from 1."""
    with workspace.database.read() as session:
        corpus_id = names.get(session, CorpusRow, corpus).id
        return corpora.as_document(questions.document_at(session, corpus_id, number - 1))


def write_questions(
    workspace: Workspace,
    corpus: str,
    document_id: str,
    pairs: Sequence[Pair],
    source: str = WRITTEN_HERE,
) -> None:
    """Make these the document's questions. A study that already exists keeps its own copies."""
    with workspace.database.write() as session:
        document = _document(session, names.get(session, CorpusRow, corpus).id, document_id)
        old = questions.questions_on(session, document.id)
        sources = {(row.question, row.answer): row.source for row in old}
        # Their ids give their order, so all are added anew.
        for pair in _merge({}, pairs):
            questions.add(session, [(document.id, *pair)], sources.get(pair, source))
        for row in old:
            session.delete(row)


def _new_in(
    session: Session, corpus_id: int, rows: Sequence[tuple[Row, str, list[Pair]]]
) -> list[NewQuestion]:
    known = {
        key: {row.question: row.answer for row in stored}
        for key, stored in questions.questions_in(session, corpus_id).items()
    }
    new: list[NewQuestion] = []
    for batch in batches_of(rows, ROWS_PER_READ):
        found = corpora.documents_by_key(session, corpus_id, {key for _, key, _ in batch})
        for row, key, pairs in batch:
            try:
                document = found.get(key) or _document(session, corpus_id, key)
                new += ((document.id, *pair) for pair in _merge(known.setdefault(key, {}), pairs))
            except SumprogError as error:
                raise row.error(str(error)) from None
    return new


def _document(session: Session, corpus_id: int, key: str) -> DocumentRow:
    if not key:
        raise SumprogError("An id is needed to find the document.")
    if document := corpora.documents_by_key(session, corpus_id, [key]).get(key):
        return document
    raise SumprogError(f"The corpus has no document '{key}'. Import the documents first.")


def _pairs_in(row: Row) -> list[Pair]:
    listed = row.fields.get(row.column(_QUESTIONS) or "", [row.fields]) or []
    if not isinstance(listed, list) or not all(isinstance(question, dict) for question in listed):
        raise row.error("'questions' must be a list of objects with a question and an answer.")
    pairs = []
    for entry in (Row(row.place, question) for question in listed):
        question, answer = entry.column(_QUESTION), entry.column(_ANSWER)
        if not question or not answer:
            raise row.error(f"a question and an answer are needed. Found: {entry.names()}.")
        pairs.append((_text(entry.fields[question]), _text(entry.fields[answer])))
    return pairs


def _text(cell: object) -> str:
    """A spreadsheet holds the answer 1902 as a number."""
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return "" if cell is None else str(cell)


def _merge(known: dict[str, str], pairs: Sequence[Pair]) -> list[Pair]:
    """Add the pairs to a document's `known` answers, and return those that are new."""
    before = len(known)
    for question, answer in ([" ".join(storable_text(t).split()) for t in pair] for pair in pairs):
        if not question or not answer:
            raise SumprogError("Each question needs its text and an answer.")
        if known.setdefault(question, answer) != answer:
            raise SumprogError(f"The question '{question}' already has another answer.")
    if len(known) > MAX_QUESTIONS_PER_DOCUMENT:
        raise SumprogError(f"A document is limited to {MAX_QUESTIONS_PER_DOCUMENT} questions.")
    return [*known.items()][before:]
