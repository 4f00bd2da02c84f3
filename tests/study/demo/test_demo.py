import pytest

import study
from engine import Executor
from study.demo.building import RUNS, RememberingJudge, run_fields, summaries_of
from study.demo.content import demo_articles, demo_modules, read_demo
from study.demo.names import SIMULATED_RUN
from study.runs.browsing import read_run
from study.runs.exploring import tallies
from study.service.participants import list_participants
from tests.helpers import FakeModule


def test_there_are_enough_articles_of_the_right_size():
    articles = demo_articles()
    assert len(articles) >= 45
    assert all(
        12 <= len(article.sentences) <= 25 and 2 <= len(article.reference) <= 4
        for article in articles
    )


@pytest.mark.sqlite
def test_the_demo_is_what_todays_weights_and_search_give(demo):
    """After a failure here, run `sumprog demo build`."""
    modules, built = demo_modules(), read_demo()
    assert built["fingerprint"] == modules.fingerprint
    assert {name: made["run"] for name, made in built["runs"].items()} == {
        name: run_fields(settings, modules.fingerprint) for name, settings in RUNS.items()
    }
    never_run = [FakeModule(name, arity, None) for name, arity in modules.arities.items()]
    executor = Executor(never_run, demo.step_store(modules.fingerprint))
    judge = RememberingJudge(built["entailments"], lambda new: [])
    for name, settings in RUNS.items():
        stored = list(read_run(demo, name))
        assert len(stored) == len(demo_articles())
        if stored[0].program:
            made = summaries_of(demo_articles()[:12], settings, executor, judge)
            assert [output.program for output in stored[:12]] == [output.program for output in made]


def test_the_demo_comes_checked_and_a_system_has_errors_to_find(demo):
    for name in RUNS:
        assert all(record["support"] for record in study.export_run(demo, name))
    assert tallies(demo, "demo-hub")["flag:sentence"].documents
    assert "flag:sentence" not in tallies(demo, "demo-lead")


def test_the_demo_has_no_participants_and_is_large_enough_for_the_papers_design(demo):
    assert list_participants(demo, "demo-simulation") == []
    assert study.create_study(demo, {"name": "paper", "run": SIMULATED_RUN}) == "paper"
