"""Takes the last traces of deleted rows out of a SQLite workspace's files."""

import sqlite3
import time
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from db.database import LOCK_WAIT_SECONDS, Database, StorageError

# Writers wait while a checkpoint waits for readers, so it gives up soon and is tried again.
CHECKPOINT_WAIT_MILLISECONDS = 100


def purge(database: Database, tables: Iterable[str]) -> None:
    """Leave nothing that was deleted from these tables in the database's file or in its log."""
    if database.path is None:
        return
    try:
        opened = sqlite3.connect(database.path, LOCK_WAIT_SECONDS, isolation_level=None)
        with closing(opened) as connection:
            for setting in ("secure_delete = ON", "foreign_keys = OFF", "temp_store = MEMORY"):
                connection.execute(f"PRAGMA {setting}")
            for table in tables:
                _rewrite(connection, table)
            _empty_log(connection)
    except sqlite3.Error as error:
        raise StorageError(f"Traces may remain in {database.path} and its log: {error}.") from None


def upgrade_copies(database: Database) -> list[Path]:
    """Return the backups that were made beside the workspace, unasked, before each upgrade."""
    if (path := database.path) is None:
        return []
    copies = path.parent.glob("*.backup")
    return sorted(copy for copy in copies if copy.name.startswith(f"{path.name}.revision-"))


def _rewrite(connection: sqlite3.Connection, table: str) -> None:
    """`secure_delete` misses the copy that a row left behind when it moved within its table.

    VACUUM would take those too, but would keep writers out while it copies every run.
    """
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        connection.execute(f"CREATE TEMP TABLE kept AS SELECT * FROM {table}")
        connection.execute(f"DELETE FROM {table}")
        connection.execute(f"INSERT INTO {table} SELECT * FROM kept")
        connection.execute("DROP TABLE kept")


def _empty_log(connection: sqlite3.Connection) -> None:
    connection.execute(f"PRAGMA busy_timeout = {CHECKPOINT_WAIT_MILLISECONDS}")
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        if time.monotonic() > deadline:
            raise sqlite3.OperationalError("another program is still reading it")
        time.sleep(CHECKPOINT_WAIT_MILLISECONDS / 1000)
