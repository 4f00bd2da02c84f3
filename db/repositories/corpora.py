from collections.abc import Collection, Iterable, Iterator
from itertools import chain

from sqlalchemy import String, cast, func, insert, select
from sqlalchemy.orm import Session

from db.repositories import visible
from db.tables.runs import DocumentRow
from engine.corpus.document import Document


def as_document(row: DocumentRow) -> Document:
    others = tuple(map(tuple, row.other_references or ()))
    return Document(row.key, tuple(row.sentences), tuple(row.reference), others)


def characters_in(document: Document) -> int:
    return sum(map(len, chain(document.sentences, *document.references)))


def add_documents(session: Session, corpus_id: int, documents: Iterable[Document]) -> list[int]:
    """Return their ids, in no order."""
    rows = [
        {
            "corpus_id": corpus_id,
            "key": document.id,
            "sentences": document.sentences,
            "reference": document.reference,
            "other_references": document.other_references,
        }
        for document in documents
    ]
    adding = insert(DocumentRow).returning(DocumentRow.id)
    return list(session.connection().scalars(adding, rows)) if rows else []


def documents_by_key(
    session: Session, corpus_id: int, keys: Collection[str], *, hidden_too: bool = False
) -> dict[str, DocumentRow]:
    among = DocumentRow.corpus_id == corpus_id if hidden_too else visible.documents_of(corpus_id)
    query = select(DocumentRow).where(among, DocumentRow.key.in_(keys))
    return {row.key: row for row in session.scalars(query)}


def documents_after(session: Session, corpus_id: int, after: int, count: int) -> list[DocumentRow]:
    query = select(DocumentRow).where(visible.documents_of(corpus_id), DocumentRow.id > after)
    return list(session.scalars(query.order_by(DocumentRow.id).limit(count)))


def keys_in_order(session: Session, corpus_id: int) -> list[str]:
    query = select(DocumentRow.key).where(visible.documents_of(corpus_id)).order_by(DocumentRow.id)
    return list(session.scalars(query))


def texts_with_ids_of_length(
    session: Session, corpus_id: int, length: int, only_version_1: bool
) -> Iterator[tuple[str, list[str]]]:
    query = select(DocumentRow.key, DocumentRow.sentences).filter_by(corpus_id=corpus_id)
    query = query.where(func.length(DocumentRow.key) == length)
    if only_version_1:
        query = query.where(DocumentRow.other_references.is_(None))
    return iter(session.execute(query.execution_options(yield_per=500)))


def has_other_references(session: Session, corpus_id: int) -> bool:
    query = select(DocumentRow.id).where(visible.documents_of(corpus_id))
    with_more = query.where(cast(DocumentRow.other_references, String) != "[]")
    return session.scalar(with_more.limit(1)) is not None


def count_documents(session: Session, corpus_id: int) -> int:
    return session.scalar(select(func.count()).where(visible.documents_of(corpus_id))) or 0


def has_references(session: Session, corpus_id: int, among_first: int | None = None) -> bool:
    query = select(DocumentRow.id).where(visible.documents_of(corpus_id))
    if among_first:
        first = query.order_by(DocumentRow.id).limit(among_first).correlate(None)
        query = query.where(DocumentRow.id.in_(first))
    with_one = query.where(cast(DocumentRow.reference, String) != "[]")
    return session.scalar(with_one.limit(1)) is not None
