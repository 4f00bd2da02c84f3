from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import func, select, text
from sqlalchemy.exc import IntegrityError

from db import database
from db.database import Database, StorageError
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


def test_ctrl_c_is_not_hidden_by_a_clean_up_that_fails(workspace):
    with pytest.raises(KeyboardInterrupt), workspace.database.read() as session:
        try:
            raise KeyboardInterrupt
        finally:
            session.execute(text("SELECT nothing_of_this_name"))


def test_writers_that_read_first_do_not_collide(workspace):
    others = [Database(workspace.location) for _ in range(5)]  # As other processes would be.

    def add(number):
        with others[number % 5].write() as session:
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


def test_a_reader_sees_one_moment(workspace):
    count = select(func.count(CorpusRow.id))
    with workspace.database.read() as reading:
        assert reading.scalar(count) == 0
        with workspace.database.write() as writing:
            writing.add(CorpusRow(name="later"))
        assert reading.scalar(count) == 0


def test_a_locked_database_is_reported_and_can_still_be_read(workspace, monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.2)
    other = Database(workspace.location)
    with workspace.database.write() as holding:
        holding.execute(select(CorpusRow))
        with pytest.raises(StorageError, match="Another program"), other.write() as session:
            session.add(CorpusRow(name="blocked"))
        with other.read() as session:
            assert session.scalar(select(CorpusRow)) is None
    with other.write() as session:
        session.add(CorpusRow(name="blocked"))


@pytest.mark.parametrize("location", ["mysql://localhost/x", "sqlite://", "postgresql://h:port/x"])
def test_an_address_that_is_no_workspace_is_refused(location):
    with pytest.raises(SumprogError, match="workspace"):
        Database(location)


@pytest.mark.extra
def test_postgresql_is_used_again_after_a_restart_and_errors_hide_its_password(postgres):
    opened = Database(postgres.new_database().replace("tester@", "tester:hush-hush@"))
    postgres.stop()
    try:
        with pytest.raises(StorageError) as caught, opened.read() as session:
            session.scalar(select(CorpusRow))
    finally:
        postgres.start()
    assert "hush" not in str(caught.value)
    with opened.write() as session:
        session.add(CorpusRow(name="again"))
