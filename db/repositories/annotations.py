"""Reads the bookmarks and notes of a whole run."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from db.repositories import text_index
from db.repositories.text_index import OUTPUT_TEXT
from db.tables.runs import AnnotationRow, DocumentRow, OutputRow
from engine.words import stems


def of_run(session: Session, run_id: int) -> dict[str, AnnotationRow]:
    """Return the rows that hold a bookmark or a note, by their document's key."""
    # From the few annotations to their outputs, and not through every output of the run.
    query = (
        select(DocumentRow.key, AnnotationRow)
        .select_from(AnnotationRow)
        .join(OutputRow, OutputRow.id == AnnotationRow.output_id)
        .join(DocumentRow)
        .where(OutputRow.run_id + 0 == run_id)
        .where(AnnotationRow.bookmarked | (AnnotationRow.note != ""))
    )
    rows = session.execute(query.order_by(AnnotationRow.output_id))
    return {key: row for key, row in rows}  # noqa: C416


def found_by_note(session: Session, run_id: int, text: str) -> list[int]:
    """Return the summaries that have every term of `text` only when their note is counted."""
    terms = text_index.terms_of(text)
    by_lack: dict[tuple[str, ...], list[int]] = {}
    for row in of_run(session, run_id).values():
        lacking = tuple(term for term in terms if not _has(row.note, term))
        if len(lacking) < len(terms):
            by_lack.setdefault(lacking, []).append(row.output_id)
    found = {
        output_id
        for lacking, ids in by_lack.items()
        for output_id in (_indexed_with(session, lacking, ids) if lacking else ids)
    }
    return sorted(found - _indexed_with(session, terms, [*found])) if found else []


def _has(note: str, term: str) -> bool:
    wanted, words = (" ".join(["", *stems(text), ""]) for text in (term, note))
    return not wanted.isspace() and wanted in words


def _indexed_with(session: Session, terms: Sequence[str], among: Sequence[int]) -> set[int]:
    rowid, text = OUTPUT_TEXT.c.rowid, " ".join(f'"{term}"' for term in terms)
    query = select(rowid).where(rowid.in_(among), text_index.matches(session, text))
    return set(session.scalars(query))
