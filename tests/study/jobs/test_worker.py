import shutil

from db.repositories import jobs
from db.repositories.steps import keep_module_set
from engine import load_module_set, parse_program
from engine.modules.executor import Executor
from engine.modules.module_set import SHIPPED_FOLDER
from study.jobs.model_jobs import ask_now, execution_of, find_job, retry_failed
from study.jobs.worker import STEPS_A_PORTION, Worker, WorkerProcess
from tests.helpers import ARTICLE, fake_modules, wait_until


def work(workspace, program, modules="paper"):
    with workspace.database.write() as session:
        fingerprint = keep_module_set(session, load_module_set(modules))
    return execution_of(parse_program(program), ARTICLE.sentences, fingerprint)


def test_a_waiting_person_goes_first_and_a_failure_can_be_retried(workspace):
    earlier, urgent = work(workspace, "[<D1>]"), work(workspace, "[<D9>]")
    with workspace.database.write() as session:
        jobs.enqueue(session, *earlier, jobs.BACKGROUND)
    assert ask_now(workspace, urgent).id == ask_now(workspace, urgent).id
    assert Worker(workspace).do_next_job()
    assert find_job(workspace, earlier).state == jobs.QUEUED
    assert "<D9>" in find_job(workspace, urgent).error
    retry_failed(workspace)
    assert find_job(workspace, urgent).state == jobs.QUEUED


def with_fakes(workspace):
    worker, modules = Worker(workspace), fake_modules()
    worker.executor = lambda fingerprint: Executor(modules, workspace.step_store(fingerprint))
    return worker, modules


def test_waiting_answers_share_batches_and_only_a_faulty_one_fails(workspace):
    worker, (compression, _, fusion) = with_fakes(workspace)
    answers = [work(workspace, f"[fusion(compression(<D{n}>), <D4>)]") for n in (1, 2, 3)]
    with workspace.database.write() as session:
        jobs.enqueue_in_background(session, [*answers, answers[0]])
    assert worker.do_next_job() and not worker.do_next_job()
    assert [len(batch) for batch in compression.batches + fusion.batches] == [3, 3]

    more = [work(workspace, f"[paraphrase(<D{n}>)]") for n in (1, 9, 2)]
    with workspace.database.write() as session:
        jobs.enqueue_in_background(session, more)
    assert worker.do_next_job()
    states = [find_job(workspace, answer).state for answer in answers + more]
    assert states == [jobs.DONE] * 4 + [jobs.FAILED, jobs.DONE]


def test_a_person_waits_for_one_portion_of_a_long_batch(workspace):
    worker, (compression, paraphrase, _) = with_fakes(workspace)
    urgent, count = work(workspace, "[paraphrase(<D1>)]"), 3 * STEPS_A_PORTION
    program = parse_program(" ".join(f"[compression(<D{n + 1}>)]" for n in range(count)))
    sentences = [f"Sentence {n}." for n in range(count)]
    with workspace.database.write() as session:
        long = execution_of(program, sentences, urgent.payload["fingerprint"])
        jobs.enqueue_in_background(session, [long])
    portions_before = []
    compression.rule = lambda text: ask_now(workspace, urgent) and [text]
    paraphrase.rule = lambda text: portions_before.append(len(compression.batches)) or [text]
    assert worker.do_next_job()
    assert (portions_before, len(compression.batches)) == ([1], 3)


def test_a_new_worker_finishes_an_interrupted_job_with_weights_that_only_the_workspace_has(
    workspace, tmp_path
):
    folder = shutil.copytree(SHIPPED_FOLDER, tmp_path / "modules")
    wanted = work(workspace, "[compression(<D1>)]", folder / "paper.toml")
    shutil.rmtree(folder)
    with workspace.database.write() as session:
        jobs.enqueue(session, *wanted, jobs.BACKGROUND).state = jobs.RUNNING
    worker = WorkerProcess(workspace)
    worker.ensure_running()
    try:
        wait_until(lambda: find_job(workspace, wanted).state in (jobs.DONE, jobs.FAILED))
    finally:
        worker.process.kill()
        worker.process.wait()
    assert find_job(workspace, wanted).state == jobs.DONE
