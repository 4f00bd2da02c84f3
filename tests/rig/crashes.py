"""Kills the server, the worker or an import, or cuts the network, while people annotate."""

import json
import math
import random
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPException
from multiprocessing.process import BaseProcess
from pathlib import Path

import psutil
from sqlalchemy import select

from db.copying import damage_in
from db.repositories.jobs import QUEUED, RUNNING
from db.tables.jobs import JobRow
from study import Workspace, study_report
from study.demo.content import demo_articles
from study.runs.browsing import list_corpora
from study.runs.managing import delete
from tests.rig.annotator import STUDY, Annotator, lost_and_doubled, seat_annotators, steps_stored
from tests.rig.cuts import CUTS, save_through_a_cut
from tests.rig.forks import LOG_VARIABLE, fork_command, fork_worker, kill
from tests.rig.server import Server, is_listening_soon

IMPORTED_DOCUMENTS = 500
PAUSE_SECONDS = 0.1
TEST_DOCUMENTS = 10
ROUNDS_A_PERSON = 12  # Then they would be near the end of their test documents.
PEOPLE_AT_ONCE = 3
PATIENCE_SECONDS = 300  # For the worker to finish one more answer.
FAULTS = ("lost", "doubled", "damaged", "partial imports", "left pending", "tracebacks")


class Trial:
    """The rounds' processes are forks. A server that starts as usual then finishes the work."""

    def __init__(self, folder: Path, rounds: int, seed: int, at_once: int = PEOPLE_AT_ONCE) -> None:
        self.at_once = at_once
        self.folder, self.rounds, self.random = folder, rounds, random.Random(seed)
        self.workspace = Workspace(folder / "crashes.db")
        self.log = folder / "forks.log"
        self.usual = Server(
            env={"SUMPROG_DB": self.workspace.location, LOG_VARIABLE: str(self.log)}
        )
        self.everyone: list[Annotator] = []
        self.counts: Counter[str] = Counter(dict.fromkeys(FAULTS, 0))

    @property
    def present(self) -> list[Annotator]:
        return self.everyone[-self.at_once :]

    def run(self) -> Counter[str]:
        people = self.at_once * math.ceil(self.rounds / ROUNDS_A_PERSON)
        queries = enumerate(seat_annotators(self.workspace, people, TEST_DOCUMENTS))
        faults = self._kill_server, self._kill_worker, self._kill_import, self._cut_network
        steps = steps_stored(self.workspace)
        self._time_a_whole_import()
        with ExitStack() as running:
            self._start_server()
            running.callback(lambda: kill(self.server))
            for number in range(self.rounds):
                if number % ROUNDS_A_PERSON == 0:
                    self._check()
                    self._change_people(queries)
                faults[number % len(faults)]()
        self.counts["steps stored between kills"] = steps_stored(self.workspace) - steps
        self.counts["tracebacks"] = (printed := self.log.read_text()).count("Traceback")
        if self.counts["tracebacks"]:
            print(printed[printed.index("Traceback") :][:10_000], file=sys.stderr)
        with self.usual:
            self._await_worker()
        self._check()
        self.counts["actions saved"] = sum(len(annotator.saved) for annotator in self.everyone)
        return self.counts

    def _change_people(self, queries: Iterator[tuple[int, str]]) -> None:
        for annotator in self.present:
            annotator.close()
        for seed, query in (next(queries) for _ in range(self.at_once)):
            self.everyone.append(Annotator(self.usual.port, query, seed, steps=1, reach=2))
        while not any(action["kind"] == "submit" for action in self.everyone[-1].saved):
            self.everyone[-1].act_until_saved()  # So that the worker has something to lose.

    def _start_server(self) -> None:
        env, port = self.usual.env, self.usual.port
        self.server = fork_command(env, "serve", "--no-browser", "--port", str(port))
        self.worker = fork_worker(env, self.server)
        if not is_listening_soon(port, self.server.is_alive):
            raise RuntimeError("The server did not start again.")

    def _kill_server(self) -> None:
        with self._annotating(PAUSE_SECONDS / 20):
            time.sleep(self.random.uniform(0.02, 0.15))
            kill(self.server)
        self.counts["servers killed"] += 1
        self.worker.join()
        self._start_server()
        for annotator in self.present:  # Their pages stay open, as they were.
            self.counts["actions sent again"] += annotator.unsaved is not None
            annotator.http.close()
            annotator.act_until_saved()

    def _kill_worker(self) -> None:
        if self.counts["workers killed"] % 10 == 9:  # Most are still loading their model.
            self._await_a_step()
        with self._annotating(PAUSE_SECONDS):
            time.sleep(self.random.uniform(0, 0.3))
            kill(self.worker)
        self.counts["workers killed"] += 1
        self.counts["workers killed in a job"] += self._has_job(RUNNING)
        self.worker = fork_worker(self.usual.env, self.server)

    def _await_a_step(self) -> None:
        before = steps_stored(self.workspace)
        while steps_stored(self.workspace) == before and self._has_job(QUEUED, RUNNING):
            time.sleep(0.1)

    def _has_job(self, *states: str) -> bool:
        with self.workspace.database.read() as session:
            return bool(session.scalar(select(JobRow.id).where(JobRow.state.in_(states)).limit(1)))

    def _kill_import(self) -> None:
        with self._annotating(PAUSE_SECONDS):
            process = self._start_import()
            process.join(self.random.uniform(0.2, 1.1) * self.import_seconds)
            kill(process)
        self.counts["imports killed" if process.exitcode else "imports that finished"] += 1
        self.import_seconds *= 1.02 if process.exitcode else 0.85  # So kills keep reaching the end.
        self.counts["partial imports"] += self._take_import() not in (None, IMPORTED_DOCUMENTS)

    def _cut_network(self) -> None:
        for cut in CUTS:
            save_through_a_cut(self.random.choice(self.present), cut, self.random)
            self.counts[cut] += 1

    def _time_a_whole_import(self) -> None:
        article = demo_articles()[0]
        texts = {"sentences": article.sentences, "reference": article.reference}
        lines = (json.dumps({"id": number, **texts}) for number in range(IMPORTED_DOCUMENTS))
        (self.folder / "articles.jsonl").write_text("\n".join(lines))
        process = self._start_import()
        start = time.perf_counter()
        process.join()
        self.import_seconds = time.perf_counter() - start
        if self._take_import() != IMPORTED_DOCUMENTS:
            raise RuntimeError("An import failed with nothing to disturb it.")

    def _start_import(self) -> BaseProcess:
        source = str(self.folder / "articles.jsonl")
        return fork_command(self.usual.env, "import", source, "--corpus", "imported")

    def _take_import(self) -> int | None:
        """Return the size of the corpus if it is there, and make way for the next."""
        if (size := list_corpora(self.workspace).get("imported")) is not None:
            delete(self.workspace, "corpus", "imported")
        return size

    @contextmanager
    def _annotating(self, pause: float) -> Iterator[None]:
        stop = threading.Event()

        def annotate(annotator: Annotator) -> None:
            with suppress(ConnectionError, HTTPException):
                while not stop.wait(pause):
                    annotator.act_until_saved()

        with ThreadPoolExecutor() as pool:
            people = [pool.submit(annotate, annotator) for annotator in self.present]
            try:
                yield
            finally:
                stop.set()
        for person in people:
            person.result()

    def _check(self) -> None:
        """A lost action or a damaged page stays so, and need not be looked for in every round."""
        lost, doubled = lost_and_doubled(self.workspace, self.everyone)
        self.counts["lost"] = max(lost, self.counts["lost"])
        self.counts["doubled"] = max(doubled, self.counts["doubled"])
        self.counts["damaged"] += damage_in(Path(self.workspace.location)) is not None

    def _await_worker(self) -> None:
        annotator = self.everyone[-1]
        for worker in psutil.Process(self.usual.process.pid).children():
            worker.kill()
        annotator.http.close()
        fewest, deadline = math.inf, math.inf
        while pending := study_report(self.workspace, STUDY)["pending"]:
            if pending < fewest:
                fewest, deadline = pending, time.monotonic() + PATIENCE_SECONDS
            elif time.monotonic() > deadline:
                break
            annotator.post(annotator.message() | {"actions": []})  # It starts the worker again.
            annotator.http.getresponse().read()
            time.sleep(1 + pending / 100)  # A report takes processor time from the worker.
        self.counts["left pending"] = pending
