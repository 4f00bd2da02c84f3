"""Lets one process at a time write or remove hidden rows. It stops no other writer.

The lock goes with its process, so whoever gets it knows that hidden rows have been abandoned.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout
from sqlalchemy import func, select
from sqlalchemy.exc import DBAPIError

from db.database import Database, StorageError
from db.sqlite_files import beside

_POSTGRESQL_KEY = int.from_bytes(b"imports")


class ImportLockTakenError(Exception):
    """Another process or thread is importing or sweeping."""


@contextmanager
def import_lock(database: Database, *, wait: bool) -> Iterator[Callable[[], None]]:
    """Yield a function that fails if the lock has been lost."""
    database.check_writable()
    if path := database.path:
        lock = FileLock(beside(path, ".import.lock"))
        try:
            held = lock.acquire(blocking=wait)
        except Timeout:
            raise ImportLockTakenError from None
        except OSError as error:
            raise StorageError(f"Cannot use the workspace {path}: {error.strerror}.") from None
        with held:
            yield lambda: None
        return
    with database.read() as session:
        connection = session.connection(execution_options={"isolation_level": "AUTOCOMMIT"})

        def check() -> None:
            try:
                connection.execute(select(1))
            except DBAPIError:
                raise StorageError("The connection to the database was lost. Try again.") from None

        try:
            if wait:
                connection.execute(select(func.pg_advisory_lock(_POSTGRESQL_KEY)))
            elif not connection.scalar(select(func.pg_try_advisory_lock(_POSTGRESQL_KEY))):
                raise ImportLockTakenError
            yield check
        finally:
            if not connection.invalidated:
                connection.execute(select(func.pg_advisory_unlock_all()))
