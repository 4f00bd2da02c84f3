"""Saves a small workspace as this version writes it, for every later version to open.

    python -m tests.db.releases.make version_3

Run it once for a release that changes the schema, and never change the files of an earlier one.
Its people are scripted. Its modules are stand-ins, since a real adapter would add megabytes.
"""

import gzip
import json
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from db.schema import copy_sqlite
from engine import load_module_set, parse_program
from engine.modules.module_set import SHIPPED_FOLDER
from engine.search.settings import search_settings
from engine.summarizers.catalog import summarizer_settings
from study import Workspace, create_study, import_corpus, import_run, search_corpus
from study.builder.playground import open_copy
from study.demo.content import demo_articles
from study.jobs.worker import Worker
from study.kinds.faithfulness.adjudication import adjudicate, disputes
from study.kinds.qa.questions import write_questions
from study.runs.exploring import annotate
from study.runs.factuality import score_factuality
from study.runs.summarizing import summarize_corpus
from study.service import participants
from study.workspace.sign_in import set_password, sign_in
from study.workspace.workspace import write_secret
from tests.db.releases import since_version_1
from tests.db.releases.saved import FOLDER, PASSWORD, SECRET, readings
from tests.helpers import AWKWARD, act, fake_modules
from tests.study.taking_part import SKIP, first_item, join, plain_answer, take_part

STUDIES = {
    "simulation": {
        "run": "searched",
        "preset": "controlled",
        "training_documents": 1,
        "test_documents": 2,
        "attention_checks": 1,
        "open_link": True,
    },
    "faithfulness": {"runs": ["searched"], "programs": 2, "people_per_item": 3},
    "qa": {"runs": ["searched", "imported"], "no_summary": True, "people_per_item": 2},
}


def add_runs(workspace, folder):
    articles = demo_articles()[:5]
    with (folder / "news.jsonl").open("w") as corpus, (folder / "run.jsonl").open("w") as run:
        for article in articles:
            texts = {
                "sentences": [*article.sentences[:6], AWKWARD],
                "reference": article.reference[:2],
            }
            print(json.dumps({"id": article.id, **texts}), file=corpus)
            print(json.dumps({"id": article.id, "summary": article.sentences[1:3]}), file=run)
    import_corpus(workspace, [folder / "news.jsonl"], "news")
    import_run(workspace, folder / "run.jsonl", "news", "imported")
    summarize_corpus(workspace, "news", "lead", summarizer_settings("lead"))

    (folder / "adapter.safetensors").write_text("a stand-in")
    (folder / "stand-ins.toml").write_text((SHIPPED_FOLDER / "paper.toml").read_text())
    modules = load_module_set(folder / "stand-ins.toml")
    search_corpus(workspace, "news", "searched", search_settings(candidates=1), modules)
    score_factuality(workspace, "searched", model="stand-in")
    annotate(workspace, "searched", articles[0].id, bookmarked=True, note=AWKWARD)
    open_copy(workspace, articles[0], parse_program("[<D1>]"), modules.fingerprint)
    for article in articles[:3]:
        write_questions(
            workspace, "news", article.id, [("Who?", AWKWARD), ("When?", "today")], "typed"
        )


def add_studies(workspace):
    def otherwise(screen):
        if hasattr(screen, "builder"):
            return ["toggle D2", "module compression", "use", "toggle D7", "use"]
        typed = {
            question.name: f"={AWKWARD}" for question in screen.questions if question.kind == "text"
        }
        return plain_answer(screen) | typed | {"facts": "non_factual"}

    for kind, settings in STUDIES.items():
        common = {"name": kind, "kind": kind, "participants": 1, "abandon_after_minutes": 1}
        create_study(workspace, common | settings)
        for answer in (lambda _: SKIP, plain_answer, otherwise):
            take_part(workspace, join(workspace, kind), answer)
        halfway = first_item(workspace, join(workspace, kind))
        if kind == "simulation":
            act(halfway.builder, "toggle D1", "module compression", "module paraphrase", "undo")
        participants.exclude(workspace, kind, "P2", "skipped everything")
        participants.revoke_link(workspace, kind, "P3")

    token = participants.open_link(workspace, "simulation", "").partition("=")[2]
    for worker_id in ("W1", "W2"):
        take_part(workspace, participants.participant_with(workspace, token, worker_id), otherwise)
    participants.erase(workspace, "simulation", "W2")
    step = disputes(workspace, "faithfulness")[0]
    marks = dict.fromkeys(step.disputed, True)
    adjudicate(workspace, "faithfulness", step.item_id, marks, AWKWARD)
    take_part(workspace, join(workspace, "qa", grader=True))


def main(name):
    with (
        TemporaryDirectory() as folder,
        patch("study.runs.searching.load_modules", lambda *_: fake_modules()),
        patch("study.workspace.workspace.load_modules", lambda *_: fake_modules()),
        patch("study.runs.factuality.load_judge", lambda *_: lambda pairs: [0.25] * len(pairs)),
    ):
        workspace = Workspace(Path(folder, "workspace.db"))
        write_secret(workspace.side_file("secret"), SECRET)
        set_password(workspace, PASSWORD)
        sign_in(workspace, PASSWORD, "http://localhost")
        add_runs(workspace, Path(folder))
        add_studies(workspace)
        since_version_1.add_all(workspace, Path(folder))
        worker = Worker(workspace)
        while worker.do_next_job():
            pass
        time.sleep(61)  # Those who stopped halfway are then "abandoned", as they will be later.
        found = readings(workspace)
        if empty := [table for table, count in found["rows"].items() if not count]:
            sys.exit(f"Put something in these tables too: {', '.join(empty)}.")
        copy_sqlite(workspace.database.path, Path(folder, "copy.db"))
        for ending, content in [
            ("db", Path(folder, "copy.db").read_bytes()),
            ("json", json.dumps(found, indent=1).encode()),
        ]:
            (FOLDER / f"{name}.{ending}.gz").write_bytes(gzip.compress(content, mtime=0))


if __name__ == "__main__":
    main(sys.argv[1])
