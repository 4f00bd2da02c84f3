"""A run's tallies and bins, kept as its summaries are saved so that no page has to count."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session

from db.tables.runs import BinRow, TallyRow
from engine.metrics.facets import Facets
from engine.metrics.rouge import METRICS, Scores

EVERY = "every"
BIN_WIDTH = 5
BINNED = (*METRICS, "support", "unexplained", "words")


@dataclass(frozen=True, slots=True)
class Entry:
    run_id: int
    output_id: int
    document_id: int
    scores: Scores
    facets: Facets


class Bin(NamedTuple):
    low: int
    documents: int
    total: float


class Totals:
    """Changes to the totals of any runs. A `sign` of -1 takes away what was counted before."""

    def __init__(self) -> None:
        self._documents: Counter[tuple[int, str]] = Counter()
        self._uses: Counter[tuple[int, str]] = Counter()
        self._binned: Counter[tuple[int, str, int]] = Counter()
        self._sums: defaultdict[tuple[int, str, int], float] = defaultdict(float)

    def add(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self.count_tags(entry.run_id, {EVERY: 1, **entry.facets.tags})
            self.count_measures(entry.run_id, {**entry.scores, **entry.facets.measures})

    def count_tags(self, run_id: int, tags: Mapping[str, int], sign: int = 1) -> None:
        for tag, uses in tags.items():
            self._documents[run_id, tag] += sign
            self._uses[run_id, tag] += sign * uses

    def count_measures(
        self, run_id: int, measures: Mapping[str, float | None], sign: int = 1
    ) -> None:
        for measure in BINNED:
            if (value := measures.get(measure)) is not None:
                key = run_id, measure, int(value // BIN_WIDTH) * BIN_WIDTH
                self._binned[key] += sign
                self._sums[key] += sign * value

    def save(self, session: Session) -> None:
        tallies = [(*key, count, self._uses[key]) for key, count in self._documents.items()]
        filled = [(*key, count, self._sums[key]) for key, count in self._binned.items()]
        connection = session.connection()
        for table, rows in ((TallyRow.__table__, tallies), (BinRow.__table__, filled)):
            if rows:
                named = [dict(zip(table.columns.keys(), row, strict=True)) for row in rows]
                connection.execute(_adding_to(table, connection.dialect.name), named)


def bins(session: Session, run_id: int) -> dict[str, list[Bin]]:
    """Return each measure's bins that are not empty, from the lowest."""
    query = select(BinRow.measure, BinRow.low, BinRow.documents, BinRow.total)
    query = query.where(BinRow.run_id == run_id, BinRow.documents > 0).order_by(BinRow.low)
    found = defaultdict(list)
    for measure, low, documents, total in session.execute(query):
        found[measure].append(Bin(low, documents, total))
    return dict(found)


@cache
def _adding_to(table: Any, dialect: str) -> Any:
    statement = (postgresql if dialect == "postgresql" else sqlite).insert(table)
    counted = (column for column in table.columns if not column.primary_key)
    sums = {column.name: column + statement.excluded[column.name] for column in counted}
    return statement.on_conflict_do_update(index_elements=table.primary_key, set_=sums)
