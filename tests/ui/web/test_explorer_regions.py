import pytest

from db.repositories import verdicts
from engine import Document
from study.runs.browsing import list_runs, read_output
from tests.study.runs.made_up import add_run
from ui.web.components.explorer import regions
from ui.web.components.explorer.view import View


@pytest.fixture
def runs(workspace):
    made = {Document(f"d{n}", ("Text.",)): ["Gist."] for n in range(30)}
    for name, corpus in [("a", "corpus"), ("b", "corpus"), ("far", "other")]:
        add_run(workspace, name, made, corpus)
    return {run.name: run for run in list_runs(workspace)}


def test_another_run_opens_on_the_page_of_the_same_document(workspace, runs):
    view, html = regions.fill(
        workspace, runs, View(run="a", page=2, document="d27").changed(run="b")
    )
    assert (view.run, view.page, view.document) == ("b", 2, "d27")
    assert "26–30 of 30" in html["list"]


def test_a_run_that_cannot_be_compared_gets_a_notice(runs):
    def notice(versus):
        return regions.why_unsettled(View(run="a", versus=versus), runs)

    assert notice("b") == notice("") == ""
    assert "no run named 'gone'" in notice("gone")
    assert "'far' cannot be compared" in notice("far")


def test_a_filter_on_support_says_how_much_is_unchecked(workspace, runs):
    def notice(**view):
        return regions.fill(workspace, runs, View(run="a", **view))[1]["notice"].strip()

    assert notice(low=50) == notice(score="support") == ""
    for view in [{"score": "support", "high": 50}, {"sort": "support"}, {"flag": "unsupported"}]:
        assert "This run's facts are not checked yet" in notice(**view)
    checked = read_output(workspace, "a", "d0").id
    with workspace.database.write() as session:
        verdicts.save(session, checked, "made up", {verdicts.DOCUMENT: [0.1]})
    assert "29 summaries of 30 are not checked" in notice(flag="sentence")
