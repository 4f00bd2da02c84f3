"""Copies one database's rows to another, of either kind, and checks a SQLite file."""

import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import Table, func, select
from sqlalchemy.orm import Session

from db.database import Database
from db.tables.base import Base
from engine.errors import SumprogError

ROWS_AT_A_TIME = 500


def copy_rows(source: Database, target: Database) -> None:
    """Copy one moment of `source` into an empty `target`, in one transaction."""
    tables = Base.metadata.sorted_tables
    with source.read() as reading, target.write() as writing:
        if any(writing.execute(select(1).select_from(t).limit(1)).first() for t in tables):
            raise SumprogError(
                f"The workspace {target.path or target.url} already holds data. "
                "Give --db a new path or an empty database."
            )
        for table in tables:
            query = select(table).order_by(*table.primary_key)
            found = reading.execute(query, execution_options={"yield_per": ROWS_AT_A_TIME})
            for rows in found.mappings().partitions():
                writing.execute(table.insert(), [dict(row) for row in rows])
            if not target.path:
                _continue_ids(writing, table)


def damage_in(path: Path) -> str | None:
    """Return the first thing that SQLite's own checks find wrong with a file."""
    try:
        with closing(sqlite3.connect(path)) as connection:
            [verdict] = connection.execute("PRAGMA integrity_check(1)").fetchone()
            if orphan := connection.execute("PRAGMA foreign_key_check").fetchone():
                return f"a row of {orphan[0]} points at nothing"
    except sqlite3.DatabaseError as error:
        return str(error)
    return None if verdict == "ok" else " ".join(verdict.split())


def _continue_ids(session: Session, table: Table) -> None:
    """PostgreSQL does not notice ids that are given to it, and would hand them out again."""
    if (column := table.autoincrement_column) is not None:
        sequence = func.pg_get_serial_sequence(table.name, column.name)
        session.execute(select(func.setval(sequence, func.max(column))))
