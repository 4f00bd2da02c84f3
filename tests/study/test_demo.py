import study
from engine import Executor, search
from study.demo.content import RUNS, demo_articles, demo_modules, read_demo
from study.participants import list_participants
from study.workspace.browsing import read_run
from tests.helpers import FakeModule


def test_there_are_enough_articles_of_the_right_size():
    articles = demo_articles()
    assert len(articles) >= 45
    assert all(12 <= len(one.sentences) <= 25 and 2 <= len(one.reference) <= 4 for one in articles)


def test_the_demo_is_what_todays_weights_and_search_give(demo):
    """After a failure here, run `sumprog demo build`."""
    modules = demo_modules()
    assert read_demo()["fingerprint"] == modules.fingerprint
    never_run = [FakeModule(name, arity, None) for name, arity in modules.arities.items()]
    executor = Executor(never_run, demo.step_store(modules.fingerprint))
    for name, settings in RUNS.items():
        found = [programs[0] for programs in search(demo_articles(), executor, settings)]
        assert [output.program for output in read_run(demo, name)] == found


def test_the_demo_has_no_participants_and_is_large_enough_for_the_papers_design(demo):
    assert list_participants(demo, "demo-simulation") == []
    assert study.create_study(demo, {"name": "paper", "run": "demo-top-1"}) == "paper"
