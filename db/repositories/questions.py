from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import func, insert, select
from sqlalchemy.orm import Session

from db.repositories import visible
from db.tables.runs import DocumentRow
from db.tables.studies import QuestionRow

NewQuestion = tuple[int, str, str]


def add(session: Session, new: Sequence[NewQuestion], source: str) -> None:
    """Each has its document's id, its text and its answer."""
    rows = [
        {"document_id": document_id, "question": question, "answer": answer, "source": source}
        for document_id, question, answer in new
    ]
    if rows:
        session.connection().execute(insert(QuestionRow), rows)


def version(session: Session) -> object:
    """Return a value that changes when a question is added, replaced or removed."""
    last = select(QuestionRow.__table__).order_by(QuestionRow.id.desc()).limit(1)
    return session.scalar(select(func.count(QuestionRow.id))), session.execute(last).first()


def questions_in(session: Session, corpus_id: int) -> dict[str, list[QuestionRow]]:
    """Return the questions by their document's key, in the order that they were added."""
    query = select(DocumentRow.key, QuestionRow).join(QuestionRow)
    found = defaultdict(list)
    for key, row in session.execute(
        query.where(DocumentRow.corpus_id == corpus_id).order_by(QuestionRow.id)
    ):
        found[key].append(row)
    return dict(found)


def questions_on(session: Session, document_id: int) -> list[QuestionRow]:
    query = select(QuestionRow).filter_by(document_id=document_id).order_by(QuestionRow.id)
    return list(session.scalars(query))


def document_at(session: Session, corpus_id: int, index: int) -> DocumentRow:
    query = select(DocumentRow).where(visible.documents_of(corpus_id)).order_by(DocumentRow.id)
    return session.scalars(query.offset(index).limit(1)).one()
