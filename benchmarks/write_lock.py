"""Runs the commands that write most, with this code and with an earlier commit's.

"Lock" is the most CPU that the command spent in one transaction. "Wait" is the longest that
another process, writing ten times a second, waited for its turn. It includes the disk's syncs and
whatever else the machine is doing.

Run, in a clone: python -m benchmarks.write_lock [--articles FILE] [--against COMMIT]
"""

import json
import os
import random
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, NamedTuple

import typer

from engine.corpus.readers import read_documents
from engine.metrics.tables import Table
from study.demo.content import ARTICLES

ROOT = Path(__file__).parents[1]
QUESTIONS_PER_DOCUMENT = 3
COMMANDS = {
    "import": "import documents.jsonl --corpus news",
    "import-run": "import-run summaries.jsonl --corpus news --run system",
    "lead": "summarize news --run lead --system lead",
    "import-questions": "study import-questions questions.jsonl --corpus news",
    "delete run": "delete run lead --yes",
    "backup": "backup backup.db",
    "restore": "restore backup.db --db restored.db",
    "delete corpus": "delete corpus news --yes",
}
# It must suit the earlier commit too, so it wraps only what every release has.
WATCHED_COMMAND = """
import atexit, contextlib, pathlib, time
from db.database import Database
from ui.cli.main import main

write, spent = Database.write, [0.0]

@contextlib.contextmanager
def timed(database):
    started = time.thread_time()
    with write(database) as session:
        yield session
    spent.append(time.thread_time() - started)

Database.write = timed
atexit.register(lambda: pathlib.Path("lock.txt").write_text(str(max(spent))))
main()
"""


class Cost(NamedTuple):
    cpu: float
    lock: float
    wait: float


def write_files(folder: Path, articles: Path, count: int) -> None:
    """Every summary sentence has a word of its own, so that no cache has seen it."""
    sources, chance = list(read_documents(articles)), random.Random(0)
    with (
        (folder / "documents.jsonl").open("w") as documents,
        (folder / "summaries.jsonl").open("w") as summaries,
        (folder / "questions.jsonl").open("w") as questions,
    ):
        for key in range(count):
            article = chance.choice(sources)
            text = [f"{key} {sentence}" for sentence in article.sentences]
            reference = [f"{key} {sentence}" for sentence in article.reference]
            summary = " ".join(chance.sample(text, min(3, len(text))))
            print(
                json.dumps({"id": key, "sentences": text, "reference": reference}), file=documents
            )
            print(json.dumps({"id": key, "summary": summary}), file=summaries)
            for number in range(QUESTIONS_PER_DOCUMENT):
                question = {"id": key, "question": f"What came {number}?", "answer": "This."}
                print(json.dumps(question), file=questions)


def wait_for_a_turn(path: Path) -> float:
    if not path.with_name(f"{path.name}-wal").exists():
        return 0
    with closing(sqlite3.connect(path, timeout=3600, isolation_level=None)) as connection:
        started = time.perf_counter()
        connection.execute("BEGIN IMMEDIATE")
        return time.perf_counter() - started


def measure(code: Path, folder: Path, articles: Path, count: int) -> Iterator[Cost]:
    folder.mkdir()
    write_files(folder, articles, count)
    env = os.environ | {"PYTHONPATH": str(code), "SUMPROG_DB": "workspace.db"}
    start = [sys.executable, "-P", "-c", WATCHED_COMMAND]
    subprocess.run([*start, "password", "--remove"], cwd=folder, env=env, check=True)
    for name, words in COMMANDS.items():
        process = subprocess.Popen([*start, *words.split()], cwd=folder, env=env, stdout=sys.stderr)
        written, wait = folder / ("restored.db" if name == "restore" else "workspace.db"), 0.0
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            wait = max(wait, wait_for_a_turn(written))
            time.sleep(0.1)
        _, status, usage = ended
        if status:
            sys.exit(f"`sumprog {words}` failed.")
        yield Cost(usage.ru_utime + usage.ru_stime, float((folder / "lock.txt").read_text()), wait)


def main(
    documents: int = 11_000,
    articles: Annotated[Path, typer.Option(help="Documents to draw from.")] = ARTICLES,
    against: Annotated[str, typer.Option(help="The earlier commit.")] = "29e93ea",
) -> None:
    with TemporaryDirectory() as name:
        (earlier := Path(name, "code")).mkdir()
        archive = subprocess.check_output(["git", "archive", against], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=earlier, check=True)
        # In turns, so that both meet the same load on the machine.
        costs = zip(
            COMMANDS,
            measure(earlier, Path(name, "then"), articles, documents),
            measure(ROOT, Path(name, "now"), articles, documents),
            strict=True,
        )
        rows = [
            [command, f"{then.cpu:.1f}", f"{now.cpu:.1f}", f"{now.cpu / then.cpu:.2f}"]
            + [f"{seconds:.2f}" for seconds in (then.lock, now.lock, then.wait, now.wait)]
            for command, then, now in costs
        ]
    pairs = [f"{figure} {when}" for figure in ("Lock", "Wait") for when in ("then", "now")]
    print(Table(["Seconds", "CPU then", "CPU now", "Ratio", *pairs], rows).text())


if __name__ == "__main__":
    typer.run(main)
