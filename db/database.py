"""Connections and transactions."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DatabaseError, IntegrityError
from sqlalchemy.orm import Session

from db.schema import bring_up_to_date
from engine.errors import SumprogError

LOCK_WAIT_SECONDS = 30
POOLED_CONNECTIONS = 20
POSTGRESQL_WRITER_LOCK = int.from_bytes(b"sumprog")


class StorageError(SumprogError):
    """The database could not be read or written: it is locked, full, damaged or out of reach."""


class Database:
    """A SQLite file, by path, or a PostgreSQL database, by URL. Opening it migrates it.

    On both, a reader sees one moment and writers go one at a time, so a transaction may
    read a value, decide on it and write with no lock of its own.
    """

    def __init__(self, location: str | Path, *, create: bool = True) -> None:
        try:
            self.url = _url(str(location))
            is_sqlite = self.url.get_backend_name() == "sqlite"
            self.path = Path(self.url.database or "") if is_sqlite else None
            if self.path and not create and not self.path.is_file():
                raise StorageError(
                    f"There is no workspace at {self.path}. "
                    "Check --db, or start one with `sumprog import` or `sumprog serve`."
                )
            if self.path:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            self.engine = _sqlite(self.url) if self.path else _postgresql(self.url)
        except (ArgumentError, OSError, ValueError) as error:
            raise StorageError(f"Cannot open the workspace: {error}") from None
        isolation = {} if self.path else {"isolation_level": "READ COMMITTED"}
        self._writer = self.engine.execution_options(writes=True, **isolation)
        # SQLite's own wait is a sleep that grows to 100 ms, so threads queue here first.
        self._turn = threading.Lock()
        try:
            with self._explained():
                bring_up_to_date(self.engine, self._writer, self.path)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def read(self) -> Iterator[Session]:
        with self._explained(), Session(self.engine) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """Yield a session that commits on leaving, or changes nothing if there is an error."""
        if not self._turn.acquire(timeout=LOCK_WAIT_SECONDS):
            raise self._failure("database is locked")
        try:
            with (
                self._explained(),
                Session(self._writer, expire_on_commit=False) as session,
                session.begin(),
            ):
                yield session
        finally:
            self._turn.release()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except IntegrityError:
            raise
        except DatabaseError as error:
            raise _interrupt_behind(error) or self._failure(str(error.orig)) from error
        except sqlite3.DatabaseError as error:
            raise self._failure(str(error)) from error

    def _failure(self, reason: str) -> StorageError:
        reason = reason.partition("\n")[0].rstrip(".")
        advice = ""
        if "lock" in reason:
            advice = " Another program is writing to it. Try again when that has finished."
        elif "disk" in reason and "malformed" not in reason:
            advice = " Check that its disk has room, then try again."
        return StorageError(f"Cannot use the workspace {self.path or self.url}: {reason}.{advice}")


def _interrupt_behind(error: BaseException | None) -> KeyboardInterrupt | None:
    """Ctrl-C can stop the driver mid-query, and the clean-up's own error then hides it."""
    while error is not None and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    return KeyboardInterrupt() if error else None


def _url(location: str) -> URL:
    if "://" not in location:
        return URL.create("sqlite", database=str(Path(location).expanduser().resolve()))
    url = make_url(location)
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return _url(url.database or "")
    raise StorageError("A workspace is the path of a SQLite file, or a postgresql:// URL.")


def _sqlite(url: URL) -> Engine:
    engine = create_engine(
        url,
        connect_args={"timeout": LOCK_WAIT_SECONDS},
        pool_size=POOLED_CONNECTIONS,
        pool_use_lifo=True,
        max_overflow=-1,
    )
    event.listen(engine, "connect", _configure_sqlite)
    event.listen(engine, "begin", _begin_sqlite)
    return engine


def _configure_sqlite(connection: sqlite3.Connection, _: Any) -> None:
    connection.isolation_level = None
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA secure_delete = ON")  # An erased participant leaves the file too.


def _begin_sqlite(connection: Connection) -> None:
    # IMMEDIATE, because a transaction that reads and then writes fails at once under contention.
    writes = connection.get_execution_options().get("writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")


def _postgresql(url: URL) -> Engine:
    try:
        engine = create_engine(
            url,
            isolation_level="REPEATABLE READ",
            pool_size=POOLED_CONNECTIONS,
            pool_use_lifo=True,
            pool_pre_ping=True,
            max_overflow=60,
        )
    except ImportError:
        raise StorageError(
            'PostgreSQL needs its driver. Run: pip install "psycopg[binary]"'
        ) from None
    event.listen(engine, "begin", _begin_postgresql)
    return engine


def _begin_postgresql(connection: Connection) -> None:
    if connection.get_execution_options().get("writes"):
        connection.exec_driver_sql(f"SET LOCAL lock_timeout = {int(LOCK_WAIT_SECONDS * 1000)}")
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({POSTGRESQL_WRITER_LOCK})")
