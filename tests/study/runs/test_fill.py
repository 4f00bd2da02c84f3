import pytest

import study
from engine import Document, SumprogError, load_module_set, search_settings
from engine.summarizers.catalog import summarizer_settings
from study.runs import factuality, managing
from study.runs.browsing import list_runs
from study.runs.summarizing import summarize_corpus
from tests.study.runs.made_up import add_run

LEAD = summarizer_settings("lead")


@pytest.mark.parametrize("work", ["search", "summarize"])
@pytest.mark.slow
def test_modules_that_cannot_load_leave_no_run(news, tmp_path, work):
    (tmp_path / "empty").mkdir()
    broken = load_module_set("fast").with_settings(model=str(tmp_path / "empty"))
    with pytest.raises(SumprogError, match="cannot be loaded"):
        if work == "search":
            study.search_corpus(news, "news", "r", search_settings(), broken)
        else:
            summarize_corpus(news, "news", "r", summarizer_settings("random-sp"), modules=broken)
    assert list_runs(news) == []


def test_a_stop_before_the_first_document_leaves_no_run(news):
    def stop(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        summarize_corpus(news, "news", "r", LEAD, on_progress=stop)
    assert list_runs(news) == []


@pytest.mark.sqlite
def test_a_new_run_never_lands_on_the_corpus_that_took_its_corpus_id(news, articles_file):
    def replace_the_corpus(_):
        managing.delete(news, "corpus", "news")
        study.import_corpus(news, [articles_file], "other")

    with pytest.raises(SumprogError, match="corpus 'news' was deleted"):
        summarize_corpus(news, "news", "r", LEAD, on_progress=replace_the_corpus)
    assert list_runs(news) == []


def test_a_fact_check_that_fails_on_one_document_goes_on_and_resumes(news, monkeypatch):
    add_run(news, "r", {Document(key, ("Cats purr.",)): ["Cats hum."] for key in "abc"})
    calls = []

    def judge(pairs):
        calls.extend(pairs)
        if len(calls) == 2 and pairs:
            raise KeyError("boom")
        return [0.9] * len(pairs)

    monkeypatch.setattr(factuality, "load_judge", lambda *_: judge)
    first = factuality.score_factuality(news, "r", ["document"])
    assert (first.done, first.total, first.failures) == (2, 3, {"b": "KeyError('boom')"})
    assert factuality.score_factuality(news, "r", ["document"]).done == 3
    assert len(calls) == 4
