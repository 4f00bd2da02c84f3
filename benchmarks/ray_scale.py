"""Times a search on one Ray worker and on two, and what Ray adds to each task.

The cluster runs on loopback. Starting the workers and loading their models is timed apart, and
taken off. Run: python -m benchmarks.ray_scale CORPUS_FILE
"""

import os
import time
from collections.abc import Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path

import typer

from engine import Document, Hardware, load_module_set, search_settings
from engine.corpus.readers import read_documents
from engine.metrics.tables import Table
from engine.modules.interface import MemoryStepStore
from engine.search.settings import PRESET_MODULES
from tests.rig.ray_cluster import environment, ray_cluster

EMPTY_TASKS = 2000
SMALL = Document("small", ("The old ferry turned back on Monday.",), ("The ferry turned back.",))
COPY = Document("copy", SMALL.sentences, SMALL.sentences)


def measure(documents: Sequence[Document], preset: str, workers: int) -> list[float]:
    """Return the seconds to start, for a document, and for a task that needs no model."""
    # Ray reads its environment on import, and would otherwise swap loopback for the host's address.
    from engine.search.on_ray import RayCluster

    modules, settings = load_module_set(PRESET_MODULES[preset]), search_settings(preset)
    with (
        ray_cluster(workers) as (_, address),
        closing(RayCluster(address, Hardware(device="cpu"))) as cluster,
    ):

        def seconds(batch: Sequence[Document]) -> float:
            started = time.perf_counter()
            for outcome in cluster.search_each(batch, modules, MemoryStepStore(), settings, 1):
                if outcome.error:
                    raise SystemExit(outcome.error)
            return time.perf_counter() - started

        warming = [SMALL] * workers
        start = min(seconds(warming), seconds(warming))
        searching = seconds([*warming, *documents]) - start
        idling = seconds([*warming, *[COPY] * EMPTY_TASKS]) - start
    return [start, searching / len(documents), idling / EMPTY_TASKS]


def main(corpus: Path, documents: int = 24, preset: str = "balanced") -> None:
    os.environ.update(environment())
    sample = list(islice(read_documents(corpus), documents))
    results = {workers: measure(sample, preset, workers) for workers in (1, 2)}
    rows = [
        [
            str(workers),
            f"{start:.1f}",
            f"{each:.2f}",
            f"{results[1][1] / each:.2f}",
            f"{1000 * task:.1f}",
        ]
        for workers, (start, each, task) in results.items()
    ]
    header = ["Workers", "Seconds to start", "Seconds a document", "Speed-up", "ms an empty task"]
    print(Table(header, rows).text())


if __name__ == "__main__":
    typer.run(main)
