import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import func, select
from sqlalchemy.exc import IntegrityError

from db.database import Database
from db.repositories.steps import keep_module_set
from db.tables.base import Base
from db.tables.runs import CorpusRow, DocumentRow
from engine import Candidate, SumprogError, load_module_set
from engine.modules.interface import Request


def test_the_migrations_build_the_tables_that_the_code_expects(workspace):
    with workspace.database.engine.connect() as connection:
        ours = {"include_name": lambda name, *_: not (name or "").startswith("output_text")}
        context = MigrationContext.configure(connection, opts=ours)
        assert compare_metadata(context, Base.metadata) == []


def test_foreign_keys_are_enforced(workspace):
    with pytest.raises(IntegrityError), workspace.database.write() as session:
        session.add(DocumentRow(corpus_id=9, key="a", sentences=[], reference=[]))


def test_writers_that_read_first_do_not_collide(workspace):
    def add(_):
        with workspace.database.write() as session:
            name = str(session.scalar(select(func.count(CorpusRow.id))))
            session.add(CorpusRow(name=name))
        return name

    with ThreadPoolExecutor(10) as pool:
        assert len(set(pool.map(add, range(60)))) == 60


def test_the_first_write_of_a_step_wins(workspace):
    with workspace.database.write() as session:
        fingerprint = keep_module_set(session, load_module_set("paper"))
    store, request = workspace.step_store(fingerprint), Request("compression", ("a b",))
    first = {request: (Candidate("a", "differs"), Candidate("b"))}
    assert store.put(first) == store.put({request: (Candidate("c"),)}) == first
    assert workspace.step_store("another").get([request]) == {}


def test_a_newer_workspace_and_other_files_are_refused(workspace, tmp_path):
    with sqlite3.connect(workspace.location) as connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with sqlite3.connect(tmp_path / "other.db") as connection:
        connection.execute("CREATE TABLE things (id)")
    (tmp_path / "notes.txt").write_text("Not a database. " * 20)
    for path, message in [
        (workspace.location, "newer sumprog"),
        (tmp_path / "other.db", "not a sumprog workspace"),
        (tmp_path / "notes.txt", "not a database"),
    ]:
        with pytest.raises(SumprogError, match=message):
            Database(path)
