"""The model's work beside the crowd: their answers, and a search."""

import json
import time
from pathlib import Path

from sqlalchemy import select

from db.repositories.jobs import QUEUED, RUNNING
from db.tables.jobs import JobRow
from study import Workspace, import_corpus
from study.demo.content import demo_articles
from study.jobs.batch_jobs import list_jobs, start_search


def await_worker(workspace: Workspace, limit: float) -> float:
    """Wait until it has nothing to do, for at most `limit` seconds. Return how long that was."""
    start, unfinished = (
        time.monotonic(),
        select(JobRow.id).where(JobRow.state.in_([QUEUED, RUNNING])),
    )
    while time.monotonic() - start < limit:
        with workspace.database.read() as session:
            if session.scalar(unfinished.limit(1)) is None:
                break
        time.sleep(0.25)
    return time.monotonic() - start


def begin_search(workspace: Workspace, folder: Path) -> None:
    """Start a search that outlasts the run. Each sentence is made new, so no step is stored."""
    with (folder / "articles.jsonl").open("w", encoding="utf-8") as file:
        for copy in range(20):
            for article in demo_articles():
                sentences = [f"Day {copy}: {sentence}" for sentence in article.sentences]
                record = {"sentences": sentences, "reference": article.reference}
                print(json.dumps(record), file=file)
    import_corpus(workspace, [folder / "articles.jsonl"], "copies")
    start_search(workspace, "copies", "background", "paper")
    while not (job := list_jobs(workspace)[0]).total:
        if not job.is_under_way:
            raise SystemExit(f"The search stopped: {job.problem}")
        time.sleep(0.5)
