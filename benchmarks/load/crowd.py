"""Annotators who keep to a timetable, and how long they wait."""

import gc
import random
import re
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from http.client import HTTPConnection

import numpy as np
import psutil

from tests.rig.annotator import HEADERS, Annotator
from tests.rig.tab import REPLY_SECONDS

PAUSE_SECONDS = 2.0
PAUSE_ALONE_SECONDS = 0.1  # At the crowd's pace, one person would give too few times for a p95.
FIRST_REQUESTS = ("/_stcore/health", "/_stcore/host-config")


@dataclass(slots=True)
class Phase:
    """Each action's wait, and the server's processor time for one, in milliseconds."""

    waits: list[float] = field(default_factory=list)
    cpu: float = 0

    def wait(self, percentile: float) -> float:
        return float(np.percentile(self.waits, percentile))


class Crowd:
    def __init__(self, port: int, server: psutil.Process, queries: Sequence[str]) -> None:
        self.port, self.server, self.expected = port, server, list(enumerate(queries))
        self.people: list[Annotator] = []
        self.everyone: list[Annotator] = []
        self.opening = Phase()
        self.random = random.Random(0)

    @property
    def submitted(self) -> int:
        return sum(sent["kind"] == "submit" for person in self.people for sent in person.saved)

    def one_alone(self, seconds: float, await_worker: Callable[[], object]) -> Phase:
        """Time them from their second program, with the worker held still."""
        person = self._open(*self.expected.pop())
        while not person.saved or person.saved[-1]["kind"] != "submit":
            person.act_until_saved()
        await_worker()
        start = time.perf_counter() + 0.5
        moments = np.arange(start, start + seconds, PAUSE_ALONE_SECONDS)
        [worker] = self.server.children()
        worker.suspend()
        try:
            phase = self._timed([partial(_waits, person, moments)])
        finally:
            worker.resume()
        await_worker()
        return phase

    def arrive(self, seconds: float) -> Phase:
        """Each opens their link at some moment, and works from the consent form on."""

        def come(seed: int, query: str, due: float) -> list[float]:
            time.sleep(max(0, due - time.perf_counter()))
            self.people.append(person := self._open(seed, query))
            self.opening.waits.append(1000 * ((now := time.perf_counter()) - due))
            first = now + PAUSE_SECONDS
            moments = np.arange(first, max(start + seconds, first + 1), PAUSE_SECONDS)
            return _waits(person, moments)

        start = time.perf_counter() + 0.5
        moments = (start + self.random.uniform(0, seconds) for _ in self.expected)
        return self._timed([partial(come, *seat, next(moments)) for seat in self.expected])

    def work(self, seconds: float) -> Phase:
        start = time.perf_counter() + 0.5
        moments = np.arange(start, start + seconds, PAUSE_SECONDS)
        offset = partial(self.random.uniform, 0, PAUSE_SECONDS)
        return self._timed([partial(_waits, person, moments + offset()) for person in self.people])

    def _open(self, seed: int, query: str) -> Annotator:
        """Fetch the page and the files that it names, as a browser with an empty cache does."""
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=REPLY_SECONDS)) as connection:
            page = _fetch(connection, f"/?{query}").decode()
            for path in (*re.findall(r'"\.(/static/[^"]+)"', page), *FIRST_REQUESTS):
                _fetch(connection, path)
        self.everyone.append(person := Annotator(self.port, query, seed))
        return person

    def _timed(self, parts: Sequence[Callable[[], list[float]]]) -> Phase:
        gc.freeze()  # A full collection here would pause every client, and count as their wait.
        before = sum(self.server.cpu_times()[:2])
        with ThreadPoolExecutor(len(parts)) as pool:
            waits = [wait for part in pool.map(lambda part: part(), parts) for wait in part]
        return Phase(waits, 1000 * (sum(self.server.cpu_times()[:2]) - before) / len(waits))


def _waits(person: Annotator, moments: Iterable[float]) -> list[float]:
    """Time each action from when it was due, so that a slow reply cannot hide the next one's."""
    waits = []
    for due in moments:
        time.sleep(max(0, due - time.perf_counter()))
        person.act_until_saved()
        waits.append(1000 * (time.perf_counter() - due))
    return waits


def _fetch(connection: HTTPConnection, path: str) -> bytes:
    connection.request("GET", path, headers=HEADERS | {"Accept-Encoding": "gzip"})
    if (response := connection.getresponse()).status != 200:
        raise RuntimeError(f"{path} gave {response.status}")
    return response.read()
