"""Adds any number of documents and summaries, all or nothing, in short transactions.

They are written hidden, and one last transaction shows them. See `Hideable`.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from sqlalchemy import update
from sqlalchemy.orm import Session

from db.database import Database, StorageError
from db.repositories import corpora, names, new_outputs, removal
from db.repositories.import_lock import import_lock
from db.repositories.new_outputs import NewOutput
from db.repositories.pieces import PacedWriter, pieces_of
from db.repositories.totals import Totals
from db.tables.runs import CorpusRow, RunRow
from engine.corpus.document import Document

Owner = TypeVar("Owner", CorpusRow, RunRow)


class Addition:
    def __init__(self, database: Database, check_lock: Callable[[], None]) -> None:
        self.database, self._writer, self._check_lock = database, PacedWriter(database), check_lock
        self._new: dict[CorpusRow | RunRow, str] = {}
        self._extended: list[CorpusRow | RunRow] = []
        self._totals = Totals()

    def create(self, row: Owner) -> Owner:
        """Store a new corpus or run, which takes its name when it is shown."""
        with self.write() as session:
            names.check_free(session, type(row), name := row.name)
            names.hide(row)
            session.add(row)
        self._new[row] = name
        return row

    def extend(self, row: Owner) -> Owner:
        """Take a corpus or run that is there already, to add to it or to depend on it."""
        self._extended.append(row)
        return row

    def add_documents(self, corpus: CorpusRow, documents: Iterable[Document]) -> None:
        for piece in pieces_of(documents, corpora.characters_in):
            with self.write() as session:
                first = min(corpora.add_documents(session, corpus.id, piece))
                _hide_from(session, CorpusRow, corpus.id, first)

    def add_outputs(self, outputs: Iterable[tuple[RunRow, NewOutput]]) -> list[int]:
        """Return the summaries' ids, in order."""
        ids: list[int] = []
        for piece in pieces_of(outputs, lambda pair: pair[1].characters):
            with self.write() as session:
                added = new_outputs.add(session, [(run.id, new) for run, new in piece])
                for run in {run for run, _ in piece if run not in self._new}:
                    first = min(entry.output_id for entry in added if entry.run_id == run.id)
                    _hide_from(session, RunRow, run.id, first)
            self._totals.add(added)
            ids += (entry.output_id for entry in added)
        return ids

    @contextmanager
    def write(self) -> Iterator[Session]:
        with self._writer.write() as session:
            self._check_lock()
            yield session

    @contextmanager
    def showing(self) -> Iterator[Session]:
        """Yield the transaction that shows it all, for whatever must be written with it."""
        with self.write() as session:
            for row in self._extended:
                names.check_not_deleted(session, row)
                _show(session, row)
            for row, name in self._new.items():
                if isinstance(row, RunRow):
                    names.check_free(session, RunRow, name)
                else:
                    names.check_free(session, CorpusRow, name)
                _show(session, row, name=name)
            self._totals.save(session)
            yield session


@contextmanager
def adding(database: Database) -> Iterator[Addition]:
    """Wait for any other addition to end. Whatever this one does not show is removed."""
    with import_lock(database, wait=True) as check_lock:
        removal.sweep(database)
        try:
            yield Addition(database, check_lock)
        finally:
            with suppress(StorageError):  # The next to open the workspace sweeps it.
                check_lock()
                removal.sweep(database)


def _show(session: Session, row: CorpusRow | RunRow, **columns: str) -> None:
    shown = update(type(row)).filter_by(id=row.id).values(hidden_from=None, **columns)
    session.connection().execute(shown)


def _hide_from(session: Session, table: type[Owner], owner_id: int, first: int) -> None:
    """Ids only go up while the first row stays, so all that follow it are hidden too."""
    unmarked = update(table).where(table.id == owner_id, table.hidden_from.is_(None))
    session.connection().execute(unmarked.values(hidden_from=first))
