"""Times Browse's filters and pages on a run of some size, then on one ten times as large.

The runs repeat the demo's articles and programs, each copy with a word of its own and seeded
scores. "Page" is the real server's whole answer over a loopback websocket, a graph that it has not
drawn before included. "Query" is the part of it that finds the rows.

Run: python -m benchmarks.browse_scale [--documents 10000]
"""

import random
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import typer
from sqlalchemy import insert

from db.repositories import catalog, names
from db.repositories.totals import Entry, Totals
from db.tables.runs import CorpusRow, DocumentRow, OutputRow, RunRow
from engine.batching import batches_of
from engine.metrics.facets import BOOKMARKED, facets_of
from engine.metrics.rouge import METRICS
from engine.metrics.tables import Table
from engine.program.serial import program_to_json
from engine.program.tree import leaves
from study.demo.content import load_demo
from study.runs.browsing import list_runs, read_run
from study.runs.exploring import PAGE_SIZE, list_page
from study.workspace.workspace import Workspace
from tests.rig.server import Server
from tests.rig.tab import Tab
from ui.web.components.explorer.view import View

RUN = "large"
FIRST_ID = 1_000_000
REPEATS = 5


def build(workspace: Workspace, documents: int) -> None:
    load_demo(workspace)
    searched = next(run for run in list_runs(workspace) if run.system == "sp-search")
    models = [
        (
            output,
            output.program,
            facets_of(output.document, output.summary, output.program, output.target),
        )
        for output in read_run(workspace, searched.name)
        if output.program
    ]
    chance, totals = random.Random(0), Totals()
    with workspace.database.write() as session:
        corpus = names.add(session, CorpusRow(name=RUN))
        run = names.add(session, RunRow(name=RUN, corpus_id=corpus.id, system="copy", settings={}))
        for batch in batches_of(range(documents), 5_000):
            rows, outputs, entries = [], [], []
            for number in batch:
                (sample, program, facets), id_ = chance.choice(models), FIRST_ID + number
                sentences = list(sample.document.sentences)
                sentences[leaves(program.trees[0])[0]] += f" serial{number}"
                if number % 500 == 0:
                    facets = replace(facets, tags=facets.tags.copy())
                    facets.tags[BOOKMARKED] = 1
                scores = {name: chance.triangular(0, 100) for name in METRICS}
                rows.append(
                    {"id": id_, "corpus_id": corpus.id, "key": str(number)}
                    | {"sentences": sentences, "reference": sample.document.reference}
                )
                outputs.append(
                    {"id": id_, "run_id": run.id, "document_id": id_, "summary": sample.summary}
                    | {"program": program_to_json(program), "target": sample.target}
                    | {"alternatives": [], "notes": [], **scores}
                )
                entries.append(Entry(run.id, id_, id_, scores, facets))
            session.execute(insert(DocumentRow), rows)
            session.execute(insert(OutputRow), outputs)
            catalog.add(session, entries)
            totals.add(entries)
        totals.save(session)


def views(documents: int) -> dict[str, dict[str, object]]:
    best_first = {"sort": "rouge2", "descending": 1}
    return {
        "Next page": {"page": 2},
        "Last page": {"page": documents // PAGE_SIZE},
        "Sort by score": best_first,
        "Score range": {"low": 40, "high": 50},
        "Module, sorted": {"module": "fusion", **best_first},
        "Module, page 40": {"module": "compression", "page": 40},
        "Shape and height": {"shape": "compression(·)", "height": 2},
        "Rare flag": {"flag": "bookmarked"},
        "Word in one document": {"q": "serial77"},
        "Word in none": {"q": "zyzzyva"},
        "Word in one of fifty, sorted": {"q": "lighthouse", **best_first},
        "Word in all, sorted": {"q": "the", **best_first},
        "Phrase": {"q": '"of the"'},
        "Word, module and score": {"q": "said", "module": "fusion", "low": 60},
        "Common filters, no match": {"module": "fusion", "shape": "·", "height": 1, "q": "zoo"},
        "Common tags, few matches": {"module": "fusion", "height": 1, "position": 9},
    }


def milliseconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return 1000 * (time.perf_counter() - started)


def measure(documents: int) -> Iterator[tuple[float, float]]:
    """Yield the median milliseconds of each view's page and of its query."""
    with TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder, "benchmark.db"))
        build(workspace, documents)
        unseen = iter(random.Random(0).sample(range(documents), documents))
        with Server(env={"SUMPROG_DB": workspace.location}) as server, Tab(server.port) as tab:

            def show(parameters: dict[str, object]) -> None:
                tab.query = urlencode({"run": RUN, "document": next(unseen), **parameters})
                if "listbox" not in tab.run():
                    raise RuntimeError(f"The page failed at {tab.query}")

            for parameters in views(documents).values():
                view = View.of({name: str(value) for name, value in parameters.items()})
                query = partial(list_page, workspace, RUN, view.selection(), view.page)
                yield (
                    median(milliseconds(partial(show, parameters)) for _ in range(REPEATS)),
                    median(milliseconds(query) for _ in range(REPEATS)),
                )
        workspace.database.close()


def main(documents: int = 10_000) -> None:
    small, large = (list(measure(count)) for count in (documents, 10 * documents))
    rows = [
        [name, *(f"{timing:.0f}" for timing in (few[0], many[0], few[1], many[1])), f"{ratio:.2f}"]
        for name, few, many in zip(views(documents), small, large, strict=True)
        for ratio in [many[0] / few[0]]
    ]
    sizes = [
        f"{part}, {count:,}" for part in ("Page", "Query") for count in (documents, 10 * documents)
    ]
    print(Table(["Milliseconds", *sizes, "Page ratio"], rows).text())


if __name__ == "__main__":
    typer.run(main)
