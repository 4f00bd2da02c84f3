"""Times Browse's filters, pages and overview as one run grows tenfold, and tenfold again.

The run repeats the demo's articles and programs, each copy with a word of its own and seeded
scores. "Page" is the real server's whole answer over a loopback websocket, a graph that it has not
drawn before included, in the server's CPU. "Query" is the part of it that finds the rows.

Run: python -m benchmarks.browse_scale [--documents 10000] [--sizes 2]
"""

import random
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import psutil
import typer

from db.repositories import names
from db.repositories.catalog import by_column
from db.repositories.totals import BIN_WIDTH, BINNED, EVERY
from db.tables.runs import CorpusRow, RunRow
from engine.metrics.facets import BOOKMARKED
from engine.metrics.tables import Table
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
# In SQL, because importing a million programs would take an hour to build what is only read here.
COPY_PICKS = f"""
    INSERT INTO documents (id, corpus_id, key, sentences, reference)
    SELECT p.id, :corpus, p.key, json_replace(sentences, p.leaf,
        json_extract(sentences, p.leaf) || ' serial' || p.key), reference
    FROM picks p CROSS JOIN outputs o ON o.id = p.sample JOIN documents d ON d.id = o.document_id;

    INSERT INTO outputs (id, run_id, document_id, summary, program, target, alternatives, notes,
        rouge1, rouge2, rouge_l, rouge_lsum)
    SELECT p.id, :run, p.id, summary, program, target, '[]', '[]', p.a, p.b, p.c, p.d
    FROM picks p CROSS JOIN outputs o ON o.id = p.sample;

    INSERT INTO listings (output_id, run_id, document_id, rouge1, rouge2, rouge_l, rouge_lsum,
        words, reference_words, height, steps, flags, unexplained)
    SELECT p.id, :run, p.id, p.a, p.b, p.c, p.d,
        words, reference_words, height, steps, flags, unexplained
    FROM picks p CROSS JOIN listings l ON l.output_id = p.sample;

    INSERT INTO tags (output_id, run_id, tag, uses)
    SELECT p.id, :run, tag, uses FROM picks p CROSS JOIN tags t ON t.output_id = p.sample
    UNION ALL SELECT id, :run, '{BOOKMARKED}', 1 FROM picks WHERE key % 500 = 0;

    REPLACE INTO tallies
    SELECT :run, tag, count(*), sum(uses) FROM tags WHERE run_id = :run GROUP BY tag
    UNION ALL SELECT :run, '{EVERY}', count(*), count(*) FROM listings WHERE run_id = :run"""
FILL_BINS = f"""
    REPLACE INTO bins
    SELECT :run, :measure, CAST({{0}} AS INTEGER) / {BIN_WIDTH} * {BIN_WIDTH}, count(*), sum({{0}})
    FROM listings WHERE run_id = :run AND {{0}} IS NOT NULL GROUP BY 3"""


def start(workspace: Workspace) -> dict[str, int]:
    load_demo(workspace)
    with workspace.database.write() as session:
        corpus = names.add(session, CorpusRow(name=RUN))
        run = names.add(session, RunRow(name=RUN, corpus_id=corpus.id, system="copy", settings={}))
        return {"corpus": corpus.id, "run": run.id}


def grow(workspace: Workspace, ids: dict[str, int], numbers: range) -> None:
    searched = next(run for run in list_runs(workspace) if run.system == "sp-search")
    samples = [
        (output.id, f"$[{used[0]}]")
        for output in read_run(workspace, searched.name)
        if output.program and (used := [*leaves(output.program.trees[0])])
    ]
    chance = random.Random(numbers.start)
    picks = (
        (FIRST_ID + n, n, *chance.choice(samples), *(chance.triangular(0, 100) for _ in range(4)))
        for n in numbers
    )
    with closing(sqlite3.connect(workspace.location)) as connection, connection:
        connection.execute("PRAGMA cache_size = -500000")
        connection.execute(
            "CREATE TEMP TABLE picks (id INTEGER PRIMARY KEY, key, sample, leaf, a, b, c, d)"
        )
        connection.executemany("INSERT INTO picks VALUES (?, ?, ?, ?, ?, ?, ?, ?)", picks)
        for statement in COPY_PICKS.split(";"):
            connection.execute(statement, ids)
        for measure, column in zip(BINNED, by_column(dict.fromkeys(BINNED)), strict=True):
            connection.execute(FILL_BINS.format(column), {**ids, "measure": measure})


def views(documents: int) -> dict[str, dict[str, object]]:
    best_first = {"sort": "rouge2", "descending": 1}
    return {
        "Overview": {"overview": 1},
        "Next page": {"page": 2},
        "Last page": {"page": documents // PAGE_SIZE},
        "Link to the last document": {"document": documents - 1},
        "Sort by score": best_first,
        "Sort by support": {"sort": "support"},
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


def milliseconds(actions: Iterable[Callable[[], object]], clock: Callable[[], float]) -> float:
    """Return the mean, since another process's CPU is counted only in hundredths of a second."""
    started = clock()
    count = len([action() for action in actions])
    return 1000 * (clock() - started) / count


def measure(workspace: Workspace, documents: int) -> Iterator[tuple[float, float]]:
    """Yield the milliseconds of each view's page and of its query."""
    with Server(env={"SUMPROG_DB": workspace.location}) as server, Tab(server.port) as tab:
        process = psutil.Process(server.process.pid)

        def show(parameters: dict[str, object]) -> None:
            tab.query = urlencode({"run": RUN, **parameters})
            if "listbox" not in tab.run():
                raise RuntimeError(f"The page failed at {tab.query}")

        show({})
        for parameters in views(documents).values():
            view = View.of({name: str(value) for name, value in parameters.items()})
            query = partial(list_page, workspace, RUN, view.selection(), view.page)
            keys = [row.key for row in query().rows] or [""]
            pages = (
                partial(show, {"document": keys[turn % len(keys)], **parameters})
                for turn in range(REPEATS)
            )
            yield (
                milliseconds(pages, lambda: sum(process.cpu_times()[:4])),
                milliseconds([query] * REPEATS, time.process_time),
            )


def main(documents: int = 10_000, sizes: int = 2) -> None:
    counts, timings = [documents * 10**power for power in range(sizes)], []
    with TemporaryDirectory() as folder, Workspace(Path(folder, "benchmark.db")) as workspace:
        ids = start(workspace)
        for before, count in zip([0, *counts], counts, strict=False):
            grow(workspace, ids, range(before, count))
            timings.append(list(measure(workspace, count)))
    rows = [
        [name, *(f"{ms:.0f}" for ms in (*pages, *queries)), f"{pages[-1] / pages[0]:.2f}"]
        for name, *by_size in zip(views(documents), *timings, strict=True)
        for pages, queries in [zip(*by_size, strict=True)]
    ]
    headings = [f"{part}, {count:,}" for part in ("Page", "Query") for count in counts]
    print(Table(["CPU milliseconds", *headings, "Page ratio"], rows).text())


if __name__ == "__main__":
    typer.run(main)
