"""Copies one database's rows to another, of either kind, and checks a SQLite file."""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from sqlalchemy import Connection, Table, func, select

from db.database import Database
from db.sqlite_files import beside, connect_to_read, read_only_part
from db.tables.base import Base
from engine.errors import SumprogError

ROWS_AT_A_TIME = 500


def copy_rows(source: Database, target: Database) -> None:
    """Copy one moment of `source` into an empty `target`, in one transaction.

    PostgreSQL lets others write meanwhile, so there the writers' lock is taken only to commit.
    """
    _check_empty(target)
    tables = Base.metadata.sorted_tables
    with source.read() as reading, target.write() if target.path else target.read() as writing:
        if target.path:
            _check_empty(target)
        else:
            for table in tables:
                _pass_over_ids(reading.connection(), writing.connection(), table)
        for table in tables:
            query = select(table).order_by(*table.primary_key)
            found = reading.execute(query, execution_options={"yield_per": ROWS_AT_A_TIME})
            for rows in found.mappings().partitions():
                writing.execute(table.insert(), [dict(row) for row in rows])
        if not target.path:
            with target.write() as turn:
                turn.connection()
                _check_empty(target)
                writing.commit()


def copy_to_new_file(source: Path, path: Path) -> bool:
    """Make `path` appear whole, so that no lock is held. Return False if that cannot be done."""
    if any(beside(path, ending).exists() for ending in ("", "-wal", "-journal")):
        return False
    partial = beside(path, f".{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(connect_to_read(source)) as whole, closing(sqlite3.connect(partial)) as copy:
            copy.execute("PRAGMA journal_mode = OFF")  # A copy that fails is thrown away.
            whole.backup(copy)
        os.link(partial, path)  # Unlike a rename, it replaces nothing.
    except (OSError, sqlite3.OperationalError):
        return False
    finally:
        with suppress(OSError):
            partial.unlink()
    return True


def damage_in(path: Path) -> str | None:
    """Return the first thing that SQLite's own checks find wrong with a file."""
    try:
        with closing(connect_to_read(path)) as connection:
            [verdict] = connection.execute("PRAGMA integrity_check(1)").fetchone()
            if orphan := connection.execute("PRAGMA foreign_key_check").fetchone():
                return f"a row of {orphan[0]} points at nothing"
    except sqlite3.OperationalError as error:  # It could not be read, which says nothing of it.
        part = read_only_part(path)
        why = f" {part} is read-only." if part else ""
        why = why if os.access(path, os.R_OK) else " You have no permission to read it."
        raise SumprogError(f"Cannot read {path}: {error}.{why}") from None
    except sqlite3.DatabaseError as error:
        return str(error)
    return None if verdict == "ok" else " ".join(verdict.split())


def _check_empty(target: Database) -> None:
    with target.read() as session:
        tables = Base.metadata.sorted_tables
        if any(session.execute(select(1).select_from(table).limit(1)).first() for table in tables):
            raise SumprogError(
                f"The workspace {target.path or target.url} already holds data. "
                "Give --db a new path or an empty database."
            )


def _pass_over_ids(source: Connection, target: Connection, table: Table) -> None:
    """PostgreSQL does not notice ids that are given to it, and would hand them out again."""
    column = table.autoincrement_column
    if column is not None and (last := source.scalar(select(func.max(column)))):
        sequence = func.pg_get_serial_sequence(table.name, column.name)
        target.execute(select(func.setval(sequence, last)))
