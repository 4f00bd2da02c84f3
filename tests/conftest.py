import json
import os
from pathlib import Path

import pytest
from hypothesis import settings

from db.copying import copy_rows
from study import Workspace, import_corpus
from study.demo.content import load_demo
from tests.chat_server import running_chat_server
from tests.helpers import ARTICLE
from tests.services import running_postgres

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="Put each workspace on PostgreSQL.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """CI has the data, a browser and every extra, so a skip there means that one is missing."""
    return _failing_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _failing_if_skipped((yield))


def _failing_if_skipped(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as server:
        yield server


@pytest.fixture(autouse=True)
def own_database(request, tmp_path, monkeypatch):
    location = str(tmp_path / "workspace.db")
    if request.config.getoption("postgres"):
        server = request.getfixturevalue("postgres")
        location = server.new_database()
        request.addfinalizer(server.drop_databases)
    monkeypatch.setenv("SUMPROG_DB", location)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


@pytest.fixture
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the corpora in ../shared/data")
    return SHARED_DATA


@pytest.fixture
def workspace(own_database):
    opened = Workspace()
    yield opened
    opened.database.close()


@pytest.fixture(scope="session")
def loaded_demo(tmp_path_factory):
    """Loading takes many times as long as copying, so tests get copies."""
    original = Workspace(tmp_path_factory.mktemp("demo") / "demo.db")
    load_demo(original)
    yield original.database
    original.database.close()


@pytest.fixture
def demo(workspace, loaded_demo):
    copy_rows(loaded_demo, workspace.database)
    return workspace


@pytest.fixture(scope="session")
def shallow_bart(tmp_path_factory):
    """A folder with bart-base's first layers, for tests in which what it writes is of no matter."""
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    folder, name = tmp_path_factory.mktemp("shallow-bart"), "facebook/bart-base"
    model = AutoModelForSeq2SeqLM.from_pretrained(name, encoder_layers=1, decoder_layers=1)
    model.save_pretrained(folder)
    AutoTokenizer.from_pretrained(name).save_pretrained(folder)
    return folder


@pytest.fixture
def articles_file(tmp_path):
    path = tmp_path / "articles.jsonl"
    record = {"sentences": ARTICLE.sentences, "reference": ARTICLE.reference}
    lines = [json.dumps({"id": key, **record}) for key in ("a", "b", "c")]
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


@pytest.fixture
def news(workspace, articles_file):
    """A workspace with a corpus `news` of three documents."""
    import_corpus(workspace, [articles_file], "news")
    return workspace


@pytest.fixture
def chat(monkeypatch):
    """A scripted endpoint. It is never sent the key of whoever runs the tests."""
    for variable in ("OPENAI_API_KEY", "SUMPROG_REQUESTS_AT_ONCE", "SUMPROG_REQUEST_SECONDS"):
        monkeypatch.delenv(variable, raising=False)
    with running_chat_server() as server:
        yield server
