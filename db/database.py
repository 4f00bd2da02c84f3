"""Connections and transactions."""

import logging
import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DatabaseError, IntegrityError
from sqlalchemy.orm import Session

from db.schema import bring_up_to_date, is_up_to_date
from db.sqlite_files import beside, connect_to_read, is_empty, read_only_part
from engine.errors import SumprogError

LOCK_WAIT_SECONDS = 30
POOLED_CONNECTIONS = 20
POSTGRESQL_WRITER_LOCK = int.from_bytes(b"sumprog")


class StorageError(SumprogError):
    """The database could not be read or written: locked, full, read-only, damaged or away."""


class Database:
    """A SQLite file, by path, or a PostgreSQL database, by URL. Opening it migrates it.

    On both, a reader sees one moment and writers go one at a time, so a transaction may
    read a value, decide on it and write with no lock of its own.
    """

    def __init__(self, location: str | Path, *, create: bool = True) -> None:
        try:
            self.url = _url(str(location))
            self.path = sqlite_path(location)
            self._read_only = read_only_part(self.path) if self.path else None
            if self.path:
                self._find_or_start(self.path, create)
            self.engine = self._sqlite(self.path) if self.path else _postgresql(self.url)
        except (ArgumentError, OSError, ValueError, sqlite3.Error) as error:
            raise StorageError(f"Cannot open the workspace: {error}") from None
        isolation = {} if self.path else {"isolation_level": "READ COMMITTED"}
        self._writer = self.engine.execution_options(writes=True, **isolation)
        # SQLite's own wait is a sleep that grows to 100 ms, so threads queue here first.
        self._turn = threading.Lock()
        try:
            with self._explained():
                if not self._read_only:
                    bring_up_to_date(self.engine, self._writer, self.path)
                elif not is_up_to_date(self.engine):
                    raise StorageError(
                        f"An earlier sumprog saved this workspace, and {self._read_only} is "
                        f"read-only, so it cannot be upgraded there. Make a copy that can be: "
                        f"sumprog restore {self.path} --db NEW_PATH"
                    )
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.engine.dispose()

    def check_writable(self) -> None:
        if self._read_only:
            raise StorageError(
                f"Cannot change the workspace {self.path}: {self._read_only} is read-only. "
                "Allow writing there, or work on a copy."
            )

    @contextmanager
    def read(self) -> Iterator[Session]:
        with self._explained(), Session(self.engine) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """Yield a session that commits on leaving, or changes nothing if there is an error."""
        self.check_writable()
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

    def _find_or_start(self, path: Path, create: bool) -> None:
        if path.is_file() and not is_empty(path):
            if not os.access(path, os.R_OK):
                raise self._failure("you have no permission to read it")
            return
        emptied = f"{path} is an empty file. If it should hold data, a copy may have failed."
        if not create:
            raise StorageError(
                f"{emptied} Copy it again, or restore a backup into it."
                if is_empty(path)
                else f"There is no workspace at {path}. "
                "Check --db, or start one with `sumprog import` or `sumprog serve`."
            )
        if self._read_only:
            raise StorageError(f"Cannot start a workspace: {self._read_only} is read-only.")
        path.parent.mkdir(parents=True, exist_ok=True)
        # Under the lock, so that a file which another process has only just made is not reported.
        with FileLock(beside(path, ".lock")), self._explained():
            if is_empty(path):
                logging.getLogger(__name__).warning(
                    "Warning: %s It starts as a new workspace.", emptied
                )
            with closing(sqlite3.connect(path, timeout=LOCK_WAIT_SECONDS)) as connection:
                connection.execute("PRAGMA journal_mode = WAL")

    def _sqlite(self, path: Path) -> Engine:
        options: dict[str, Any] = {
            "connect_args": {"timeout": LOCK_WAIT_SECONDS},
            "pool_size": POOLED_CONNECTIONS,
            "pool_use_lifo": True,
            "max_overflow": -1,
        }
        if self._read_only:  # No connection is kept, as someone who may write could come.
            options = {"creator": partial(connect_to_read, path), "poolclass": NullPool}
        engine = create_engine(self.url, **options)
        event.listen(engine, "connect", _configure_sqlite)
        event.listen(engine, "begin", _begin_sqlite)
        return engine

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
        elif "malformed" in reason:
            advice = " It is damaged or was cut short. Copy it again, or restore a backup."
        elif self.path and (part := read_only_part(self.path)):
            advice = f" {part} is read-only. Copy the workspace and the files beside it elsewhere."
        elif "disk" in reason:
            advice = " Check that its disk has room, then try again."
        return StorageError(f"Cannot use the workspace {self.path or self.url}: {reason}.{advice}")


def sqlite_path(location: str | Path) -> Path | None:
    """Return the file that a location names, if it names one."""
    with suppress(ArgumentError, ValueError):
        if (url := _url(str(location))).get_backend_name() == "sqlite":
            return Path(url.database or "")
    return None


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
