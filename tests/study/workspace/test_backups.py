import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import func, select

from db.copying import damage_in
from db.repositories import drafts
from db.tables.drafts import ActionRow, DraftRow
from engine import SumprogError
from study import Workspace, import_corpus
from study.workspace.backups import back_up, restore_backup, secret_of
from tests.db.rows import every_row
from tests.helpers import sumprog, wait_until


def count(session, table):
    return session.scalar(select(func.count()).select_from(table))


def test_a_backup_is_restored_whole_with_its_links(demo, tmp_path):
    backup, restored = tmp_path / "copies" / "monday.db", tmp_path / "restored.db"
    assert sumprog("backup", backup).returncode == 0
    assert {path.stat().st_mode & 0o777 for path in backup.parent.iterdir()} == {0o600}
    assert demo.secret not in backup.read_bytes()
    assert sumprog("restore", backup, "--db", restored).returncode == 0
    assert every_row(Workspace(restored)) == every_row(demo)
    assert Workspace(restored).secret == demo.secret


def test_a_backup_is_one_moment_while_others_write(workspace, tmp_path):
    stop, saved = threading.Event(), []

    def annotate():
        while not stop.is_set():
            with workspace.database.write() as session:
                fields = {"revision": 0, "key": "a", "kind": "clear", "target": ""}
                session.add(ActionRow(draft_id=drafts.add_draft(session).id, **fields))
            saved.append(True)

    with ThreadPoolExecutor() as pool:
        writers = [pool.submit(annotate) for _ in range(2)]
        try:
            for number in range(3):
                wait_until(lambda number=number: len(saved) > 20 * number)
                before = len(saved)
                back_up(workspace, tmp_path / f"{number}.db")
                with Workspace(tmp_path / f"{number}.db").database.read() as session:
                    assert count(session, DraftRow) == count(session, ActionRow) >= before
        finally:
            stop.set()
    assert [writer.exception() for writer in writers] == [None, None]


def test_nothing_is_overwritten(news, tmp_path):
    backup, before = tmp_path / "backup.db", every_row(news)
    back_up(news, backup)
    with pytest.raises(SumprogError, match="replaces nothing"):
        back_up(news, backup)
    secret = news.side_file("secret").read_bytes()
    secret_of(backup).write_text("another secret")
    with pytest.raises(SumprogError, match="already holds data"):
        restore_backup(backup)
    assert (every_row(news), news.side_file("secret").read_bytes()) == (before, secret)


def test_a_mistyped_workspace_gives_no_empty_backup(tmp_path):
    done = sumprog("backup", tmp_path / "backup.db", "--db", tmp_path / "typo.db")
    assert (done.returncode, list(tmp_path.iterdir())) == (1, [])
    assert "There is no workspace" in done.stderr


def test_a_damaged_backup_is_refused(news, tmp_path):
    backup = tmp_path / "backup.db"
    back_up(news, backup)
    whole = backup.read_bytes()
    assert damage_in(backup) is None
    for content in (whole[: len(whole) // 2], whole[:-4096] + b"\xff" * 4096, b"", b"text" * 99):
        backup.write_bytes(content)
        with pytest.raises(SumprogError, match="not a whole backup"):
            restore_backup(backup, tmp_path / "restored.db")
        assert not (tmp_path / "restored.db").exists()


@pytest.mark.extra
def test_a_workspace_moves_to_postgresql_and_back(demo, postgres, articles_file, tmp_path):
    back_up(demo, tmp_path / "there.db")
    moved = restore_backup(tmp_path / "there.db", postgres.new_database())
    assert (every_row(moved), moved.secret) == (every_row(demo), demo.secret)
    import_corpus(moved, [articles_file], "added")
    back_up(moved, tmp_path / "back.db")
    assert every_row(Workspace(tmp_path / "back.db")) == every_row(moved) != every_row(demo)
