"""Storage that is read-only, full or badly copied is named as the fault, and nothing else is."""

import errno
import os
import shutil
import subprocess

import pytest

from db.database import StorageError
from db.repositories.steps import keep_module_set, kept_module_set
from engine import SumprogError, load_module_set
from engine.files import digest_of
from study import Workspace, import_corpus
from study.workspace.backups import back_up, restore_backup, secret_of
from tests.db.releases.saved import unpack
from tests.db.rows import every_row
from tests.helpers import ROOT, SUMPROG, sumprog

pytestmark = pytest.mark.sqlite

# Permissions do not bind root until it gives up these two capabilities.
BOUND = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)


def bound_by_permissions(*arguments):
    command = [*BOUND, *SUMPROG, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, cwd=ROOT, check=False)


@pytest.fixture
def shelf(tmp_path):
    (folder := tmp_path / "shelf #1?").mkdir()
    yield folder
    folder.chmod(0o755)


def make_read_only(folder):
    for path in folder.iterdir():
        path.chmod(0o444)
    folder.chmod(0o555)
    return {path: path.read_bytes() for path in folder.iterdir()}


def test_a_read_only_workspace_is_read_and_backed_up_but_not_changed(
    shelf, articles_file, tmp_path
):
    with Workspace(shelf / "w.db") as workspace:
        import_corpus(workspace, articles_file, "news")
        rows = every_row(workspace)
    before, db = make_read_only(shelf), ("--db", shelf / "w.db")
    assert "news" in bound_by_permissions("list", *db).stdout
    assert bound_by_permissions("backup", tmp_path / "copy.db", *db).returncode == 0
    assert every_row(Workspace(tmp_path / "copy.db")) == rows
    refused = bound_by_permissions("import", articles_file, "--corpus", "more", *db)
    assert f"{shelf} is read-only" in refused.stderr
    assert {path: path.read_bytes() for path in shelf.iterdir()} == before


def test_a_read_only_snapshot_of_a_workspace_in_use_has_what_is_in_its_log(news, shelf):
    for path in news.database.path.parent.glob("workspace.db*"):
        shutil.copy(path, shelf)
    assert (shelf / "workspace.db-wal").stat().st_size
    make_read_only(shelf)
    assert "news" in bound_by_permissions("list", "--db", shelf / "workspace.db").stdout


def test_a_read_only_workspace_of_an_earlier_release_can_be_restored(shelf, tmp_path):
    old = unpack("version_1", shelf / "old.db")
    make_read_only(shelf)
    assert f"{shelf} is read-only" in bound_by_permissions("list", "--db", old).stderr
    assert bound_by_permissions("restore", old, "--db", tmp_path / "new.db").returncode == 0
    assert every_row(Workspace(tmp_path / "new.db"))["actions"]


def test_a_full_disk_at_the_first_link_is_named_and_the_next_try_works(workspace, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(StorageError, match=r"secret: No space"):
        patch.setattr(os, "fsync", full)
        _ = workspace.secret
    assert len(workspace.secret) == 64


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs Linux's /dev/full")  # noqa: PTH110
def test_output_to_a_full_disk_gets_a_message(news):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        command = [*SUMPROG, "export", "corpus", "news"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, cwd=ROOT, check=False)
    assert done.returncode and b"Error: Cannot use the output" in done.stderr
    assert b"Traceback" not in done.stderr


def test_an_empty_file_is_said_to_be_empty(tmp_path, articles_file):
    (path := tmp_path / "copied.db").touch()
    listed = sumprog("list", "--db", path)
    assert (listed.returncode, path.stat().st_size) == (1, 0)
    assert f"{path} is an empty file" in listed.stderr
    for db, is_warned in ((path, True), (path, False), (tmp_path / "new.db", False)):
        done = sumprog("import", articles_file, "--corpus", "news", "--db", db)
        assert (done.returncode, "is an empty file" in done.stderr) == (0, is_warned)


def test_an_empty_secret_makes_no_links_and_is_not_restored(news, tmp_path):
    back_up(news, backup := tmp_path / "backup.db")
    for path in (secret_of(backup), news.side_file("secret")):
        path.write_bytes(b"")
    with pytest.raises(SumprogError, match=r"workspace\.db\.secret is an empty file"):
        _ = Workspace().secret
    with pytest.raises(SumprogError, match=r"backup\.db\.secret is an empty file"):
        restore_backup(backup, tmp_path / "restored.db")
    assert not (tmp_path / "restored.db").exists()


def test_an_adapter_that_is_cut_short_in_the_cache_is_written_again(
    workspace, tmp_path, monkeypatch
):
    monkeypatch.setenv("SUMPROG_CACHE", str(tmp_path / "cache"))
    with workspace.database.write() as session:
        fingerprint = keep_module_set(session, load_module_set("fast"))
        [(digest, path), *_] = kept_module_set(session, fingerprint).adapter_paths.items()
        os.truncate(path, 1000)
        kept_module_set(session, fingerprint)
    assert digest_of(path) == digest
