"""Connections and transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DatabaseError, IntegrityError
from sqlalchemy.orm import Session

from db.schema import bring_up_to_date
from engine.errors import SumprogError

LOCK_WAIT_SECONDS = 30


class StorageError(SumprogError):
    """The database could not be read or written: it is locked, full, damaged or out of reach."""


class Database:
    """A SQLite file, by path, or any database, by SQLAlchemy URL. Opening it migrates it."""

    def __init__(self, location: str | Path) -> None:
        try:
            self.url = _url(str(location))
            is_sqlite = self.url.get_backend_name() == "sqlite"
            self.path = Path(self.url.database or "") if is_sqlite else None
            if self.path:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            self.engine = create_engine(
                self.url,
                connect_args={"timeout": LOCK_WAIT_SECONDS} if is_sqlite else {},
                max_overflow=-1,
            )
        except (ArgumentError, ImportError, OSError) as error:
            raise StorageError(f"Cannot open the workspace: {error}") from None
        if is_sqlite:
            event.listen(self.engine, "connect", _configure_sqlite)
            event.listen(self.engine, "begin", _begin_sqlite)
        self._writer = self.engine.execution_options(writes=True)
        with self._explained():
            bring_up_to_date(self.engine, self._writer)

    @contextmanager
    def read(self) -> Iterator[Session]:
        with self._explained(), Session(self.engine) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """Yield a session that commits on leaving, or changes nothing if there is an error."""
        with (
            self._explained(),
            Session(self._writer, expire_on_commit=False) as session,
            session.begin(),
        ):
            yield session

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except IntegrityError:
            raise
        except DatabaseError as error:
            name = self.path or self.url.render_as_string()
            raise StorageError(f"Cannot use the workspace {name}: {error.orig}.") from error


def _url(location: str) -> URL:
    if "://" in location:
        return make_url(location)
    return URL.create("sqlite", database=str(Path(location).expanduser().resolve()))


def _configure_sqlite(connection: sqlite3.Connection, _: Any) -> None:
    connection.isolation_level = None
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA foreign_keys = ON")


def _begin_sqlite(connection: Connection) -> None:
    # IMMEDIATE, because a transaction that reads and then writes fails at once under contention.
    writes = connection.get_execution_options().get("writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
