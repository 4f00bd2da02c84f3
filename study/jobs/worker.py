"""The model worker: one process a workspace, which does the jobs that pages queue."""

import logging
import subprocess
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NoReturn

from filelock import FileLock
from sqlalchemy.orm import Session

from db.database import Database, StorageError
from db.repositories import jobs
from db.repositories.steps import DatabaseStepStore
from db.tables.jobs import JobRow
from engine.batching import batches_of
from engine.errors import ModelError, SumprogError
from engine.modules.executor import Executor
from engine.modules.interface import Candidates, Request
from engine.processes import child_environment, exit_with_parent, module_command
from study.jobs.batch_process import BatchProcess, give_way_to_parent
from study.jobs.generating import Payload
from study.jobs.model_jobs import EXECUTE, HANDLERS, execute_together
from study.workspace.workspace import LOCATION_VARIABLE, Workspace

POLL_SECONDS = 0.1
MODULE_SETS_IN_MEMORY = 3
PROGRAMS_AT_ONCE = 64
STEPS_A_PORTION = 32

logger = logging.getLogger(__name__)


class Worker:
    def __init__(self, workspace: Workspace) -> None:
        self.database = workspace.database
        self.workspace = workspace
        self.batch = BatchProcess(workspace)
        self.executor = lru_cache(MODULE_SETS_IN_MEMORY)(workspace.executor)

    def do_next_job(self) -> bool:
        """Do the most urgent job that is not batch work, and return whether there was one.

        A program is executed together with the others that wait for the same modules.
        """
        return self._do_next(jobs.SOMEONE_IS_WAITING) or self._do_next(jobs.BACKGROUND)

    def _do_next(self, priority: int) -> bool:
        with self.database.read() as session:
            queued = jobs.first_queued(session, priority, PROGRAMS_AT_ONCE)
        if not queued:
            return False
        first, *others = queued
        together = [first, *(job for job in others if _can_join(job, first))]
        self._set_state(together, jobs.RUNNING)
        self._do(together)
        return True

    def _do(self, together: Sequence[JobRow]) -> None:
        try:
            result = self._result(together)
        except StorageError:
            raise
        except Exception as error:
            if len(together) > 1 and not isinstance(error, ModelError):
                for job in together:  # So that only the one that is at fault fails.
                    self._do([job])
            elif isinstance(error, SumprogError):
                self._set_state(together, jobs.FAILED, error=str(error))
            else:
                logger.exception("Job %s failed", together[0].id)
                self._set_state(together, jobs.FAILED, error=f"The model failed: {error!r}")
        else:
            self._set_state(together, jobs.DONE, result=result)

    def _result(self, together: Sequence[JobRow]) -> Payload:
        first = together[0]
        if first.kind != EXECUTE:
            return HANDLERS[first.kind](self.workspace, first.payload, self.executor)
        modules = self.executor(first.payload["fingerprint"]).modules.values()
        store = _WhileRunning(self.database, together)
        executor = Executor(modules, store)
        if first.priority == jobs.BACKGROUND:
            executor = _InPortions(executor, self._attend_to_people)
        execute_together([job.payload for job in together], executor)
        return {}

    def _attend_to_people(self) -> None:
        self.batch.tend()
        while self._do_next(jobs.SOMEONE_IS_WAITING):
            pass

    def run(self) -> NoReturn:
        while True:
            try:
                self._take_back(jobs.RUNNING, jobs.FAILED)
                while True:
                    self.batch.tend()
                    if not self.do_next_job():
                        time.sleep(POLL_SECONDS)
            except StorageError as error:
                logger.warning("%s Trying again.", error)
                time.sleep(5)

    def _take_back(self, *states: str) -> None:
        with self.database.write() as session:
            jobs.requeue(session, *states)

    def _set_state(self, together: Sequence[JobRow], state: str, **fields: object) -> None:
        with self.database.write() as session:
            before = jobs.QUEUED if state == jobs.RUNNING else jobs.RUNNING
            jobs.move_all(session, [job.key for job in together], [before], state, **fields)


def _can_join(job: JobRow, first: JobRow) -> bool:
    are_programs = job.kind == first.kind == EXECUTE
    return are_programs and job.payload["fingerprint"] == first.payload["fingerprint"]


class _WhileRunning(DatabaseStepStore):
    """Erasing a person stops the jobs with their words, and no step of those may land later."""

    def __init__(self, database: Database, together: Sequence[JobRow]) -> None:
        super().__init__(database, together[0].payload["fingerprint"])
        self.keys = [job.key for job in together]

    def put_in(
        self, session: Session, made: Mapping[Request, Candidates]
    ) -> dict[Request, Candidates]:
        if not jobs.are_running(session, self.keys):
            raise SumprogError("The job was stopped.")
        return super().put_in(session, made)


class _InPortions(Executor):
    """Writes a long list of steps a few seconds at a time, and calls `pause` before each."""

    def __init__(self, whole: Executor, pause: Callable[[], None]) -> None:
        super().__init__(whole.modules.values(), whole.store)
        self.pause = pause

    def candidates(self, requests: Iterable[Request]) -> dict[Request, Candidates]:
        wanted = dict.fromkeys(requests)
        known = self.store.get(wanted)
        # A batch takes as long as its longest text, so like goes with like.
        new = sorted(
            (request for request in wanted if request not in known),
            key=lambda request: (request.module, sum(map(len, request.inputs))),
        )
        for portion in batches_of(new, STEPS_A_PORTION):
            self.pause()
            known |= super().candidates(portion)
        return known


class WorkerProcess:
    """Keeps a worker running for as long as this process lives."""

    def __init__(self, workspace: Workspace) -> None:
        self.location = workspace.location
        self.process: subprocess.Popen[bytes] | None = None
        self.lock = threading.Lock()

    def ensure_running(self) -> None:
        with self.lock:
            if self.process is None or self.process.poll() is not None:
                self.process = subprocess.Popen(
                    module_command("study.jobs.worker"),
                    stdin=subprocess.DEVNULL,
                    env=child_environment() | {LOCATION_VARIABLE: self.location},
                )


def main() -> None:
    exit_with_parent()
    give_way_to_parent()
    workspace = Workspace()
    with FileLock(workspace.side_file("worker.lock")):
        Worker(workspace).run()


if __name__ == "__main__":
    main()
