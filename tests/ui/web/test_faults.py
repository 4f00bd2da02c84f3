"""Every action shown as saved survives, and the person is told of every other one."""

import select
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from db.copying import damage_in
from study import study_report
from study.jobs.model_jobs import latest_failure
from tests.helpers import wait_until
from tests.rig.annotator import STUDY, Annotator, lost_and_doubled, seat_annotators
from tests.rig.crashes import FAULTS, Trial
from tests.rig.cuts import CUT_ANSWER
from tests.rig.server import Server


def test_kill_9_of_the_server_the_worker_and_an_import_and_a_cut_network(tmp_path):
    counts = Trial(tmp_path, rounds=4, seed=1, at_once=1).run()
    assert {fault: counts[fault] for fault in FAULTS} == dict.fromkeys(FAULTS, 0)
    assert counts["servers killed"] == counts["workers killed"] == counts[CUT_ANSWER] == 1
    assert counts["actions saved"] > 10


@pytest.mark.skipif(sys.platform != "linux", reason="changes a running process's limits")
def test_a_full_disk_a_lock_a_dropped_connection_and_a_broken_model_download(workspace, tmp_path):
    query, bystanders_query = seat_annotators(workspace, 2)
    # The hub's cache as a download leaves it when it breaks off, with no way to finish it.
    model = tmp_path / "hub" / "models--facebook--bart-base"
    for name, content in [
        ("refs/main", "0" * 40),
        (f"snapshots/{'0' * 40}/config.json", '{"model_type": "bart"}'),
        (f"snapshots/{'0' * 40}/model.safetensors", "cut short"),
    ]:
        (model / name).parent.mkdir(parents=True, exist_ok=True)
        (model / name).write_text(content)
    cache = tmp_path / "cache"
    env = {"HF_HUB_CACHE": str(model.parent), "HF_HUB_OFFLINE": "1", "SUMPROG_CACHE": str(cache)}
    with Server(env=env) as server:
        annotator, process = Annotator(server.port, query, 0), psutil.Process(server.process.pid)
        bystander = Annotator(server.port, bystanders_query, 1)
        assert annotator.act()

        room = process.rlimit(psutil.RLIMIT_FSIZE)
        process.rlimit(psutil.RLIMIT_FSIZE, (0, room[1]))  # Every write to a file now fails.
        assert not annotator.act()
        assert annotator.answer["failure"].startswith("Not saved yet")
        process.rlimit(psutil.RLIMIT_FSIZE, room)
        assert annotator.act()
        assert annotator.answer["failure"] == ""

        with closing(sqlite3.connect(workspace.location, timeout=60)) as other_program:
            other_program.execute("BEGIN IMMEDIATE")
            annotator.send()
            assert select.select([annotator.http.sock], [], [], 1) == ([], [], [])
            bystander.connect()  # Served while the first page waits, and before that gives up.
        if not annotator.await_reply():
            annotator.act_until_saved()

        annotator.send()
        annotator.close()
        annotator.connect()
        while annotator.saved[-1]["kind"] != "submit":
            assert annotator.act()

        assert "could not be downloaded" in wait_until(lambda: latest_failure(workspace))
        assert annotator.act()
    assert study_report(workspace, STUDY)["pending"] == 1
    assert list(cache.rglob("model.bin")) == []
    assert lost_and_doubled(workspace, [annotator]) == (0, 0)
    assert damage_in(Path(workspace.location)) is None
