"""Creates or migrates a database when it is opened."""

import sqlite3
import threading
from contextlib import closing
from pathlib import Path

from filelock import FileLock
from sqlalchemy import Connection, Engine, inspect, text

from db.sqlite_files import beside, connect_to_read
from engine.errors import SumprogError
from engine.files import replacing

MIGRATIONS = Path(__file__).with_name("migrations")

_ALEMBIC = threading.Lock()  # It keeps its connection in a global.


def revisions() -> list[str]:
    """Return the revisions, oldest first. Each is the number that its file's name starts with."""
    return sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def is_up_to_date(reader: Engine) -> bool:
    with reader.connect() as connection:
        return _revision(connection) == revisions()[-1]


def bring_up_to_date(reader: Engine, writer: Engine, path: Path | None) -> None:
    """`path` is a SQLite database's file. One that is refused is not written to."""
    with reader.connect() as connection:
        is_current = _revision(connection) == revisions()[-1]
        if path and connection.exec_driver_sql("PRAGMA journal_mode").scalar() != "wal":
            connection.rollback()
            # SQLite does not wait for a process that is making the same change.
            with FileLock(beside(path, ".lock")):
                _outside_transaction(connection, "PRAGMA journal_mode = WAL")
    if not is_current:
        with _ALEMBIC, writer.connect() as connection:
            try:
                _migrate(connection, path)
            finally:
                connection.invalidate()  # Its foreign keys are off.


def copy_sqlite(source: Path, copy: Path, called: str = "the backup") -> None:
    """Write one moment of a database to a new file, while others go on writing to it."""
    try:
        with replacing(copy) as partial, closing(connect_to_read(source)) as original:
            partial.touch(mode=0o600)
            with closing(sqlite3.connect(partial)) as target:
                original.backup(target)
                target.execute("PRAGMA journal_mode = DELETE")
    except (OSError, sqlite3.OperationalError) as error:
        reason = getattr(error, "strerror", error)
        raise SumprogError(f"Cannot write {called} {copy}: {reason}.") from None


def _migrate(connection: Connection, path: Path | None) -> None:
    # Alembic is slow to import, and most starts do not need it.
    from alembic import command
    from alembic.config import Config

    if path:
        # SQLite alters a table by replacing it, and dropping the old one would cascade.
        _outside_transaction(connection, "PRAGMA foreign_keys = OFF")
    with connection.begin():
        revision = _revision(connection)  # Another process may have been first.
        if revision == revisions()[-1]:
            return
        if path and revision:
            copy_sqlite(path, beside(path, f".revision-{revision}.backup"))
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")
        if path and connection.exec_driver_sql("PRAGMA foreign_key_check").first():
            raise SumprogError("Upgrading would break this workspace, so it is left as it was.")


def _outside_transaction(connection: Connection, pragma: str) -> None:
    connection.connection.cursor().execute(pragma).fetchall()


def _revision(connection: Connection) -> str | None:
    tables = inspect(connection).get_table_names()
    if not tables:
        return None
    if "alembic_version" not in tables or "module_sets" not in tables:
        raise SumprogError("That database is not a sumprog workspace. Give --db another path.")
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if revision not in revisions():
        raise SumprogError("This workspace was saved by a newer sumprog. Upgrade to open it.")
    return revision
