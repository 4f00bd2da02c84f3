"""Filters, sorts and pages a run in time that depends on the page, not on the size of the run.

Matches are collected from whichever filter has the fewest, and only up to a limit. If that is all
of them, they are sorted. If not, they are dense enough to be met soon along the order's index.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from operator import gt, lt
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, and_, exists, func, select, union_all
from sqlalchemy.orm import Session, aliased

from db.repositories import annotations, catalog, text_index, totals, visible
from db.repositories.text_index import OUTPUT_TEXT
from db.tables.runs import DocumentRow, ListingRow, TagRow

COUNTED_UP_TO = 1_000
# Asking the text index about one row costs about as much as reading this many of its matches.
_TEXT_PROBE_COST = 20


class Range(NamedTuple):
    """From `low`, up to but not including `high`."""

    measure: str
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True, slots=True)
class Selection:
    """A summary must pass every filter. With no `order`, summaries come in the order of import."""

    text: str = ""
    tags: tuple[str, ...] = ()
    ranges: tuple[Range, ...] = ()
    order: str | None = None
    descending: bool = False


@dataclass(frozen=True, slots=True)
class Found:
    """If not `exact`, there are more matches than `count`."""

    listings: list[ListingRow]
    count: int
    exact: bool
    has_more: bool


@dataclass(frozen=True, slots=True)
class _Filter:
    """One filter in two forms: all the ids that pass, and a test of one id."""

    ids: Select[int]
    test: Any
    size: int | None = None
    is_text: bool = False


def find(session: Session, run_id: int, selection: Selection, start: int, size: int) -> Found:
    filters = list(_filters(session, run_id, selection))
    if len(filters) == len(selection.tags) <= 1:
        known = catalog.count_tagged(session, run_id, next(iter(selection.tags), totals.EVERY))
    else:
        known = None
    ids = _first_matches(session, run_id, filters) if filters else None
    if ids is not None and len(ids) <= COUNTED_UP_TO:
        known, query = len(ids), select(ListingRow.output_id).where(ListingRow.output_id.in_(ids))
    else:
        query = _along_the_order(session, run_id, selection, filters)
    page = list(session.scalars(query.order_by(*_order(selection)).offset(start).limit(size + 1)))
    rows = session.scalars(select(ListingRow).where(ListingRow.output_id.in_(page[:size])))
    listings = sorted(rows, key=lambda row: page.index(row.output_id))
    count = max(COUNTED_UP_TO, start + len(listings)) if known is None else known
    is_last = len(page) <= size and bool(page)
    if known is None and is_last:
        return Found(listings, start + len(listings), True, False)
    return Found(listings, count, known is not None, len(page) > size)


def matching_keys(session: Session, run_id: int, selection: Selection, limit: int) -> list[str]:
    query = select(DocumentRow.key).join(ListingRow, ListingRow.document_id == DocumentRow.id)
    query = query.where(*_passing(session, run_id, selection)).order_by(*_order(selection))
    return list(session.scalars(query.limit(limit)))


def position_of(session: Session, run_id: int, selection: Selection, output_id: int) -> int | None:
    """Return how many matches come before a summary, if it is one. An index counts them."""
    value, id_ = getattr(ListingRow, selection.order or "document_id"), ListingRow.output_id
    passing = _passing(session, run_id, selection)
    if (found := session.execute(select(value).where(id_ == output_id, *passing)).first()) is None:
        return None
    [own], is_before = found, gt if selection.descending else lt
    ahead = value.is_not(None) if own is None else is_before(value, own)
    level = and_(value == own, is_before(id_, output_id))
    return sum(
        session.scalars(select(func.count()).where(part, *passing)).one() for part in (ahead, level)
    )


def _filters(session: Session, run_id: int, selection: Selection) -> Iterator[_Filter]:
    for tag in selection.tags:
        tagged = aliased(TagRow)
        yield _Filter(
            select(tagged.output_id).where(tagged.run_id == run_id, tagged.tag == tag),
            lambda id_, tag=tag: exists().where(TagRow.output_id == id_, TagRow.tag == tag),
            catalog.count_tagged(session, run_id, tag),
        )
    for bounds in selection.ranges:
        listed, tested = aliased(ListingRow), aliased(ListingRow)
        yield _Filter(
            select(listed.output_id).where(listed.run_id == run_id, *_within(listed, bounds)),
            lambda id_, row=tested, bounds=bounds: exists().where(
                row.output_id == id_, *_within(row, bounds)
            ),
        )
    if text_index.terms_of(selection.text):
        yield _text_filter(session, run_id, selection.text)


def _text_filter(session: Session, run_id: int, text: str) -> _Filter:
    rowid = OUTPUT_TEXT.c.rowid
    ids = select(rowid).where(text_index.matches(session, text, run_id))

    def is_indexed(id_: Any) -> ColumnElement[bool]:
        return exists().where(rowid == id_, text_index.matches(session, text))

    if not (noted := annotations.found_by_note(session, run_id, text)):
        return _Filter(ids, is_indexed, is_text=True)
    more = select(ListingRow.output_id).where(ListingRow.output_id.in_(noted))
    both = select(union_all(ids, more).subquery().c.rowid)
    return _Filter(both, lambda id_: id_.in_(noted) | is_indexed(id_), is_text=True)


def _passing(session: Session, run_id: int, selection: Selection) -> list[ColumnElement[bool]]:
    filters = _filters(session, run_id, selection)
    return [visible.listings_of(run_id), *(ListingRow.output_id.in_(own.ids) for own in filters)]


def _within(row: Any, bounds: Range) -> list[ColumnElement[bool]]:
    value = getattr(row, bounds.measure)
    low = [value.is_not(None) if bounds.low is None else value >= bounds.low]
    return low if bounds.high is None else [*low, value < bounds.high]


def _size(session: Session, condition: _Filter, limit: int) -> int:
    if condition.size is not None:
        return min(condition.size, limit)
    return (
        session.scalar(select(func.count()).select_from(condition.ids.limit(limit).subquery())) or 0
    )


def _first_matches(session: Session, run_id: int, filters: list[_Filter]) -> list[int]:
    def cost(condition: _Filter) -> tuple[float, int]:
        size = _size(session, condition, _TEXT_PROBE_COST * COUNTED_UP_TO // 2)
        return size / (_TEXT_PROBE_COST if condition.is_text else 1), condition.size or 0

    source, *others = sorted(filters, key=cost) if len(filters) > 1 else filters
    output_id = source.ids.selected_columns[0]
    query = source.ids.where(visible.is_shown(output_id, run_id), *_tests(others, output_id))
    return list(session.scalars(query.limit(COUNTED_UP_TO + 1)))


def _tests(filters: list[_Filter], output_id: Any) -> list[ColumnElement[bool]]:
    return [
        condition.test(output_id)
        for condition in sorted(filters, key=lambda condition: condition.is_text)
    ]


def _along_the_order(
    session: Session, run_id: int, selection: Selection, filters: list[_Filter]
) -> Select[int]:
    query = select(ListingRow.output_id).where(visible.listings_of(run_id))
    for bounds in selection.ranges:
        if bounds.measure == selection.order:
            query = query.where(*_within(ListingRow, bounds))
    limit, tested = 5 * COUNTED_UP_TO, []
    for condition in filters:
        if condition.is_text and _size(session, condition, limit) < limit:
            # Adding zero stops the planner from leaving the order's index for this list.
            query = query.where((ListingRow.output_id + 0).in_(condition.ids))
        else:
            tested.append(condition)
    return query.where(*_tests(tested, ListingRow.output_id))


def _order(selection: Selection) -> list[Any]:
    value = getattr(ListingRow, selection.order or "document_id")
    if selection.descending:
        return [value.desc().nulls_last(), ListingRow.output_id.desc()]
    return [value.asc().nulls_last(), ListingRow.output_id]
