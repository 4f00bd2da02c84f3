"""Keeps the listings and tags by which a run is browsed."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import delete, insert, select, update
from sqlalchemy.orm import Session

from db.repositories import visible
from db.repositories.totals import Entry, Totals
from db.tables.runs import AnnotationRow, ListingRow, TagRow, TallyRow
from engine.metrics.facets import (
    BOOKMARKED,
    DOUBTED,
    GUARD,
    NOTED,
    UNEXPLAINED,
    UNSUPPORTED,
)
from engine.metrics.rouge import METRICS

_COLUMNS = {"rougeL": "rouge_l", "rougeLsum": "rouge_lsum"}


class Tally(NamedTuple):
    documents: int
    uses: int


class Annotation(NamedTuple):
    bookmarked: bool = False
    note: str = ""


def by_column(measures: Mapping[str, float | None]) -> dict[str, float | None]:
    return {_COLUMNS.get(name, name): value for name, value in measures.items()}


def add(session: Session, entries: Sequence[Entry]) -> None:
    """List the summaries. Their runs' `Totals` are left to the caller."""
    listings: list[dict[str, Any]] = []
    tags: list[dict[str, Any]] = []
    for entry in entries:
        place = {"output_id": entry.output_id, "run_id": entry.run_id}
        measures = by_column({**dict.fromkeys(METRICS), **entry.scores, **entry.facets.measures})
        listings.append({**place, "document_id": entry.document_id, **measures})
        tags += ({**place, "tag": tag, "uses": uses} for tag, uses in entry.facets.tags.items())
    for table, rows in ((ListingRow, listings), (TagRow, tags)):
        if rows:
            session.connection().execute(insert(table), rows)


def set_tags(session: Session, output_id: int, uses: Mapping[str, int]) -> None:
    """Say how often each of these tags applies to a summary. Zero takes a tag away."""
    query = select(ListingRow.run_id).filter_by(output_id=output_id)
    run_id, before = session.scalars(query).one(), tags_of(session, [output_id])[output_id]
    session.execute(delete(TagRow).where(TagRow.output_id == output_id, TagRow.tag.in_(uses)))
    if kept := {tag: count for tag, count in uses.items() if count}:
        place = {"output_id": output_id, "run_id": run_id}
        rows = [{**place, "tag": tag, "uses": count} for tag, count in kept.items()]
        session.connection().execute(insert(TagRow), rows)
    totals = Totals()
    totals.count_tags(run_id, {tag: before[tag] for tag in uses if tag in before}, -1)
    totals.count_tags(run_id, kept)
    totals.save(session)
    after = {**before, **uses}
    flags = sum(after.get(tag, 0) for tag in (GUARD, UNEXPLAINED, UNSUPPORTED, DOUBTED))
    session.execute(update(ListingRow).filter_by(output_id=output_id).values(flags=flags))


def set_support(session: Session, by_output: Mapping[int, float | None]) -> None:
    query = select(ListingRow.output_id, ListingRow.run_id, ListingRow.support)
    totals = Totals()
    for output_id, run_id, old in session.execute(query.where(ListingRow.output_id.in_(by_output))):
        totals.count_measures(run_id, {"support": old}, -1)
        totals.count_measures(run_id, {"support": by_output[output_id]})
    totals.save(session)
    changes = [{"output_id": key, "support": support} for key, support in by_output.items()]
    session.execute(update(ListingRow), changes)


def tags_of(session: Session, output_ids: Sequence[int]) -> dict[int, dict[str, int]]:
    found: dict[int, dict[str, int]] = {output_id: {} for output_id in output_ids}
    query = select(TagRow.output_id, TagRow.tag, TagRow.uses)
    for output_id, tag, uses in session.execute(query.where(TagRow.output_id.in_(output_ids))):
        found[output_id][tag] = uses
    return found


def tallies(session: Session, run_id: int) -> dict[str, Tally]:
    query = select(TallyRow.tag, TallyRow.documents, TallyRow.uses).filter_by(run_id=run_id)
    return {tag: Tally(documents, uses) for tag, documents, uses in session.execute(query) if uses}


def count_tagged(session: Session, run_id: int, tag: str) -> int:
    return session.scalar(select(TallyRow.documents).filter_by(run_id=run_id, tag=tag)) or 0


def lengths_by_document(session: Session, run_id: int) -> dict[int, tuple[int, int]]:
    """Return the words in each summary and in its reference."""
    query = select(ListingRow.document_id, ListingRow.words, ListingRow.reference_words)
    rows = session.execute(
        query.where(visible.listings_of(run_id)).order_by(ListingRow.document_id)
    )
    return {document_id: (words, reference) for document_id, words, reference in rows}


def annotation(session: Session, output_id: int) -> Annotation:
    row = session.get(AnnotationRow, output_id)
    return Annotation(row.bookmarked, row.note) if row else Annotation()


def annotate(session: Session, output_id: int, **changes: Any) -> None:
    new = annotation(session, output_id)._replace(**changes)
    session.merge(AnnotationRow(output_id=output_id, **new._asdict()))
    set_tags(session, output_id, {BOOKMARKED: int(new.bookmarked), NOTED: int(bool(new.note))})
