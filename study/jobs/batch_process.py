"""Batch work runs in a child of the model worker, one job at a time.

So the worker stays free for people who wait, a cancel is immediate, a large model's memory comes
back when its job ends, and a crash costs only that job.
"""

import logging
import os
import subprocess
import sys
import time
from collections.abc import Mapping

from db.repositories import jobs
from db.tables.jobs import JobRow
from engine.errors import SumprogError
from engine.processes import child_environment, exit_with_parent, module_command
from engine.wording import counted
from study.jobs.batch_jobs import RUNNERS
from study.runs.fill import Progress
from study.workspace.batch_lock import batch_lock
from study.workspace.workspace import LOCATION_VARIABLE, Workspace

NICENESS = 9
SECONDS_BETWEEN_REPORTS = 0.5
SECONDS_BETWEEN_LOOKS = 0.05
CRASHED = "The job ended unexpectedly, perhaps for lack of memory. What it finished is saved."

logger = logging.getLogger(__name__)


class BatchProcess:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.process: subprocess.Popen[bytes] | None = None
        self.job_id = 0

    def tend(self) -> None:
        """End the child if its job is over or cancelled, and start the next job if there is one."""
        database = self.workspace.database
        if self.process is not None:
            has_exited = self.process.poll() is not None
            with database.read() as session:
                is_claimed = jobs.state_of(session, self.job_id) == jobs.RUNNING
            if is_claimed and not has_exited:
                return
            self.close()
            if is_claimed:
                _end(self.workspace, self.job_id, jobs.FAILED, CRASHED)
        with database.read() as session:
            if (job := jobs.next_batch(session)) is None:
                return
        with database.write() as session:
            if not jobs.move(session, job.id, [jobs.QUEUED], jobs.RUNNING, seconds_left=None):
                return
        self.job_id = job.id
        self.process = subprocess.Popen(
            module_command("study.jobs.batch_process", str(job.id)),
            stdin=subprocess.DEVNULL,
            env=child_environment() | {LOCATION_VARIABLE: self.workspace.location},
        )

    def close(self) -> None:
        if self.process is not None:
            self.process.kill()
            self.process.wait()
            self.process = None


def give_way_to_parent() -> None:
    """A model takes every core, so clicks go first, then the worker, then batch work."""
    if sys.platform != "win32":
        os.nice(NICENESS)


def do_batch_job(workspace: Workspace, job_id: int) -> None:
    with workspace.database.read() as session:
        job = session.get(JobRow, job_id)
    if job is None:
        return
    reporter = _Reporter(workspace, job_id)
    try:
        progress = RUNNERS[job.kind](workspace, job.payload, reporter.hear)
        problem = _failures(progress.failures)
        state = jobs.FAILED if problem and not progress.done else jobs.DONE
    except SumprogError as error:
        state, problem = jobs.FAILED, str(error)
    except Exception as error:
        logger.exception("Job %s failed", job_id)
        state, problem = jobs.FAILED, f"The model failed: {error!r}"
    reporter.save()
    _end(workspace, job_id, state, problem)


class _Reporter:
    """Saves a job's progress, and holds the job back while a person waits for the worker."""

    def __init__(self, workspace: Workspace, job_id: int) -> None:
        self.database, self.job_id = workspace.database, job_id
        self.fields: dict[str, float | None] = {}
        self.saved_at = 0.0
        self.heard = 0
        self.pace_from = (0.0, 0)

    def hear(self, progress: Progress) -> None:
        if progress.sentences is None:
            self._note_documents(progress)
        while self._is_someone_waiting():
            time.sleep(SECONDS_BETWEEN_LOOKS)

    def _note_documents(self, progress: Progress) -> None:
        now, self.heard = time.monotonic(), self.heard + 1
        handled = progress.handled
        # The pace leaves out the first document, which waits for the model to load.
        if self.heard <= 2:
            self.pace_from = (now, handled)
        seconds, count = now - self.pace_from[0], handled - self.pace_from[1]
        left = seconds / count * (progress.total - handled) if count > 1 else None
        self.fields = {"done": progress.done, "total": progress.total, "seconds_left": left}
        if self.heard <= 3 or now - self.saved_at >= SECONDS_BETWEEN_REPORTS:
            self.save()

    def save(self) -> None:
        with self.database.write() as session:
            jobs.move(session, self.job_id, [jobs.RUNNING], jobs.RUNNING, **self.fields)
        self.saved_at = time.monotonic()

    def _is_someone_waiting(self) -> bool:
        with self.database.read() as session:
            return jobs.is_someone_waiting(session)


def _failures(errors: Mapping[str, str]) -> str | None:
    for document, error in errors.items():
        return f"{counted(len(errors), 'document')} failed. The first, '{document}': {error}"
    return None


def _end(workspace: Workspace, job_id: int, state: str, problem: str | None) -> None:
    with workspace.database.write() as session:
        jobs.move(session, job_id, [jobs.RUNNING], state, error=problem, seconds_left=None)


def _main() -> None:
    exit_with_parent()
    give_way_to_parent()
    workspace = Workspace()
    with batch_lock(workspace):
        do_batch_job(workspace, int(sys.argv[1]))


if __name__ == "__main__":
    _main()
