import os
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import text

from db import schema
from db.database import Database
from engine import SumprogError
from tests.helpers import sumprog

FAMILY = """
    op.execute("CREATE TABLE parents (id INTEGER PRIMARY KEY)")
    op.execute("CREATE TABLE children (id INTEGER REFERENCES parents ON DELETE CASCADE)")
    op.execute("INSERT INTO parents VALUES (1)")
    op.execute("INSERT INTO children VALUES (1)")
"""


@pytest.fixture
def add_migration(tmp_path, monkeypatch):
    """Adds to a copy of the migrations, as a later release would."""
    folder = shutil.copytree(schema.MIGRATIONS, tmp_path / "migrations")
    monkeypatch.setattr(schema, "MIGRATIONS", folder)

    def add(body):
        last = schema.revisions()[-1]
        revision = f"{int(last) + 1:04}"
        (folder / "versions" / f"{revision}_later.py").write_text(
            f"from alembic import op\n{revision = }\ndown_revision = {last!r}\ndef upgrade():{body}"
        )
        return last

    return add


def scalar(location, query):
    with closing(Database(location)) as opened, opened.read() as session:
        return session.scalar(text(query))


@pytest.mark.sqlite
def test_a_migration_backs_up_first_and_replacing_a_table_keeps_its_children(
    add_migration, tmp_path
):
    path = tmp_path / "a.db"
    add_migration(FAMILY)
    Database(path).close()
    assert list(tmp_path.glob("*.backup")) == []
    before = add_migration("""
    with op.batch_alter_table("parents", recreate="always"):
        pass
    """)
    assert scalar(path, "SELECT count(*) FROM children") == 1
    assert scalar(path, "PRAGMA foreign_keys") == 1
    with closing(sqlite3.connect(tmp_path / f"a.db.revision-{before}.backup")) as backup:
        assert backup.execute("SELECT * FROM alembic_version, children").fetchall() == [(before, 1)]


def test_a_migration_that_fails_changes_nothing(add_migration, workspace):
    before = add_migration(FAMILY + '    op.execute("SELECT no_such_column")')
    with pytest.raises(SumprogError, match="no_such_column"):
        Database(workspace.location)
    with workspace.database.read() as session:
        assert session.scalar(text("SELECT version_num FROM alembic_version")) == before
        assert not session.get_bind().dialect.has_table(session.connection(), "parents")


def test_processes_that_start_together_create_one_workspace():
    location = os.environ["SUMPROG_DB"]
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: sumprog("password", "--remove"), range(3)))
    assert [(run.returncode, "Error" in run.stderr) for run in runs] == [(0, False)] * 3
    assert scalar(location, "SELECT version_num FROM alembic_version") == schema.revisions()[-1]


def test_a_workspace_from_a_newer_version_is_refused(workspace):
    with workspace.database.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(SumprogError, match="newer sumprog"):
        Database(workspace.location)


@pytest.mark.sqlite
def test_a_file_that_is_refused_is_left_byte_for_byte(workspace, tmp_path):
    folder = tmp_path / "refused"
    with workspace.database.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    workspace.database.close()
    schema.copy_sqlite(workspace.database.path, folder / "newer-backup.db")
    shutil.copy(workspace.database.path, folder / "newer.db")
    with closing(sqlite3.connect(folder / "other.db")) as connection:
        connection.execute("CREATE TABLE things (id)")
    (folder / "notes.txt").write_text("Not a database. " * 20)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    for name, message in [
        ("newer.db", "newer sumprog"),
        ("newer-backup.db", "newer sumprog"),
        ("other.db", "not a sumprog workspace"),
        ("notes.txt", "not a database"),
    ]:
        with pytest.raises(SumprogError, match=message):
            Database(folder / name)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
