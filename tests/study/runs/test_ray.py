"""A real Ray cluster on loopback, with the shipped weights."""

import subprocess

import pytest

import study
from db.repositories.steps import keep_module_set
from engine import Candidate, load_module_set, search_settings
from engine.modules.interface import Request
from study.demo.content import ARTICLES, demo_articles
from study.runs.browsing import list_runs, read_run
from tests.helpers import ROOT, SUMPROG, wait_until
from tests.rig.ray_cluster import environment, ray_cluster

pytestmark = [pytest.mark.extra, pytest.mark.sqlite]


@pytest.fixture
def cluster(monkeypatch):
    pytest.importorskip("ray", reason='needs the ray extra: pip install ".[ray]"')
    for name, value in environment().items():
        monkeypatch.setenv(name, value)
    with ray_cluster(cores=2) as started:
        yield started


def test_ray_finds_the_local_programs_though_a_worker_is_killed(cluster, tmp_path):
    head, address = cluster
    modules = load_module_set("fast")
    article = demo_articles()[0]
    # A step that the store already holds must win over what an actor makes.
    planted = {
        Request("compression", (text,)): (Candidate(article.reference[0]),)
        for text in article.sentences
    }
    local, remote = (study.Workspace(tmp_path / name) for name in ("local.db", "ray.db"))
    for workspace in (local, remote):
        study.import_corpus(workspace, [ARTICLES], "news", limit=8)
        with workspace.database.write() as session:
            keep_module_set(session, modules)
        workspace.step_store(modules.fingerprint).put(planted)
    unchecked = search_settings("fast", check_steps=False)  # Or the planted step may be refused.
    study.search_corpus(local, "news", "r", unchecked, modules, batch_size=1)

    flags = ["--preset", "fast", "--batch-size", "1", "--db", remote.location, "--ray", address]
    flags.append("--no-check-steps")
    driver = subprocess.Popen([*SUMPROG, "search", "news", "--run", "r", *flags], cwd=ROOT)
    wait_until(lambda: any(run.summaries for run in list_runs(remote)))
    processes = head.children(recursive=True)
    listening = [
        c for process in processes for c in process.net_connections() if c.status == "LISTEN"
    ]
    assert {c.laddr.ip.removeprefix("::ffff:") for c in listening} == {"127.0.0.1"}
    busy = wait_until(
        lambda: [
            process for process in processes if "Searcher.search" in " ".join(process.cmdline())
        ]
    )
    busy[0].kill()
    assert list_runs(remote)[0].summaries < 8
    assert driver.wait(300) == 0

    assert list(study.export_run(remote, "r")) == list(study.export_run(local, "r"))
    assert read_run(remote, "r")[0].summary[0] == article.reference[0]
