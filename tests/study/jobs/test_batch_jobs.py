import json
import threading

import pytest

import study
from db.repositories import jobs
from engine import SumprogError
from study.demo.content import demo_articles
from study.jobs import batch_jobs
from study.jobs.batch_process import BatchProcess, do_batch_job
from study.jobs.model_jobs import ask_now, find_job, latest_failure, retry_failed
from study.jobs.worker import Worker
from study.runs import managing
from study.runs.browsing import list_runs, read_run
from tests.helpers import ARTICLE, wait_until
from tests.study.jobs.test_worker import work


def only_job(workspace):
    [job] = batch_jobs.list_jobs(workspace)
    return job


def claim(workspace):
    with workspace.database.write() as session:
        (job := jobs.next_batch(session)).state = jobs.RUNNING
    return job.id


@pytest.mark.sqlite
@pytest.mark.slow
def test_a_search_survives_a_cancel_and_a_crash_and_is_resumed_to_the_end(workspace, tmp_path):
    openings = (
        json.dumps({"sentences": article.sentences[:2], "reference": article.reference[:1]})
        for article in demo_articles()
    )
    (tmp_path / "openings.jsonl").write_text("\n".join(openings))
    study.import_corpus(workspace, [tmp_path / "openings.jsonl"], "news")
    batch_jobs.start_search(workspace, "news", "r", "paper", top_1=True)
    batch = BatchProcess(workspace)

    def tended():
        batch.tend()
        return only_job(workspace)

    try:
        job = wait_until(lambda: (job := tended()).seconds_left and job)
        assert 0 < job.done < job.total
        with pytest.raises(SumprogError, match="Cancel it"):
            managing.delete(workspace, "corpus", "news")
        batch_jobs.cancel(workspace, job.id)
        assert (tended().can_resume, batch.process) == (True, None)
        kept = read_run(workspace, "r")
        assert job.done <= len(kept) < job.total

        managing.rename(workspace, "run", "r", "renamed")
        batch_jobs.resume(workspace, job.id)
        batch.tend()
        batch.process.kill()
        assert "ended unexpectedly" in wait_until(lambda: tended().problem)
    finally:
        batch.close()
    retry_failed(workspace)
    assert (only_job(workspace).state, latest_failure(workspace)) == (jobs.FAILED, None)

    batch_jobs.start_search(workspace, "news", "renamed", "paper", top_1=True, limit=len(kept) + 1)
    do_batch_job(workspace, claim(workspace))
    job = only_job(workspace)
    assert (job.state, job.done, job.can_resume) == (jobs.DONE, len(kept) + 1, False)
    assert read_run(workspace, "renamed")[:-1] == kept


def test_batch_work_stands_still_until_a_waiting_person_is_served(news):
    batch_jobs.start_search(news, "news", "r", "fast", top_1=True)
    urgent = work(news, "[<D1>]")
    ask_now(news, urgent)
    running = threading.Thread(target=do_batch_job, args=(news, claim(news)), daemon=True)
    running.start()
    wait_until(lambda: only_job(news).total)
    running.join(1)
    assert running.is_alive()
    assert list_runs(news) == []
    assert Worker(news).do_next_job()
    running.join(180)
    assert (find_job(news, urgent).state, only_job(news).done) == (jobs.DONE, 3)


def test_a_summarizer_job_makes_a_run_whose_name_no_other_system_can_take(news):
    batch_jobs.start_summarizer(news, "news", "r", "lead", limit=2)
    do_batch_job(news, claim(news))
    assert (only_job(news).state, only_job(news).done) == (jobs.DONE, 2)
    assert [output.summary for output in read_run(news, "r")] == [ARTICLE.sentences[:3]] * 2
    with pytest.raises(SumprogError, match="differs in: system"):
        batch_jobs.start_summarizer(news, "news", "r", "oracle-extractive")


def test_a_job_with_no_reference_to_work_on_is_refused_and_one_that_fails_says_so(
    workspace, tmp_path
):
    (path := tmp_path / "a.csv").write_text("text,summary\nOne.,\nTwo.,Two.")
    study.import_corpus(workspace, path, "c")
    with pytest.raises(SumprogError, match="none in its first 1 document"):
        batch_jobs.start_search(workspace, "c", "r", "fast", limit=1)
    with pytest.raises(SumprogError, match="none in its first 1 document"):
        batch_jobs.start_summarizer(workspace, "c", "r", "oracle-extractive", limit=1)
    assert batch_jobs.list_jobs(workspace) == []

    payload = {"corpus": "c", "run": "r", "limit": 1, "system": "oracle-extractive"}
    with workspace.database.write() as session:
        jobs.enqueue(session, batch_jobs.SUMMARIZE, payload, jobs.BATCH)
    do_batch_job(workspace, claim(workspace))
    assert only_job(workspace).state == jobs.FAILED
    assert only_job(workspace).problem.startswith("1 document failed")
    with pytest.raises(SumprogError, match="no summaries to check"):
        batch_jobs.start_factuality(workspace, "r")


def test_a_second_click_queues_nothing_and_a_rival_job_is_refused(news):
    for _ in range(2):
        batch_jobs.start_search(news, "news", "r", "fast")
    with pytest.raises(SumprogError, match="Another job"):
        batch_jobs.start_search(news, "news", "r", "paper")
    managing.delete(news, "corpus", "news")
    assert batch_jobs.list_jobs(news) == []


@pytest.mark.parametrize("name", ["facebook/bart-large-cnn", "engine/weights/modules/fast.toml"])
def test_a_job_cannot_name_a_model_or_a_path(news, name):
    with pytest.raises(SumprogError, match="no preset"):
        batch_jobs.start_search(news, "news", "r", name)
    with pytest.raises(SumprogError, match="no system"):
        batch_jobs.start_summarizer(news, "news", "r", name)
    assert batch_jobs.list_jobs(news) == []
