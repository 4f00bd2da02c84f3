"""The demo: fictional articles, each system's checked summaries, and a study of each kind."""

import gzip
import json
from pathlib import Path
from typing import Any

from db.repositories import corpora, names, new_outputs, runs, verdicts
from db.repositories.additions import adding
from db.repositories.new_outputs import NewOutput
from db.repositories.steps import add_steps, keep_module_set
from db.tables.runs import CorpusRow, DocumentRow, RunRow
from engine.corpus.document import Document
from engine.corpus.readers import read_documents
from engine.errors import SumprogError
from engine.modules.interface import Candidate, Candidates, Request
from engine.modules.module_set import ModuleSet, load_module_set
from engine.search.settings import DEFAULT_PRESET, PRESET_MODULES
from study.demo.names import CORPUS
from study.demo.studies import create_demo_studies
from study.jobs.generating import summary_from_json
from study.workspace.workspace import Workspace

ARTICLES = Path(__file__).with_name("articles.jsonl")
PROGRAMS = Path(__file__).with_name("programs.json.gz")
NOTE = "Fictional articles, written by a language model."


def demo_modules() -> ModuleSet:
    return load_module_set(PRESET_MODULES[DEFAULT_PRESET])


def demo_articles() -> list[Document]:
    return list(read_documents(ARTICLES))


def read_demo(path: Path = PROGRAMS) -> dict[str, Any]:
    built: dict[str, Any] = json.loads(gzip.decompress(path.read_bytes()))
    return built


def steps_in(built: dict[str, Any]) -> dict[Request, Candidates]:
    return {
        Request(module, tuple(inputs)): tuple(Candidate(*candidate) for candidate in candidates)
        for (module, inputs), candidates in built["steps"]
    }


def load_demo(workspace: Workspace) -> None:
    """Add the demo to a workspace. It needs no model."""
    built, modules, articles = read_demo(), demo_modules(), demo_articles()
    if built["fingerprint"] != modules.fingerprint:
        raise SumprogError("The demo was built with other weights. Run `sumprog demo build`.")
    with adding(workspace.database) as addition:
        corpus = addition.create(CorpusRow(name=CORPUS, note=NOTE))
        addition.add_documents(corpus, articles)
        with addition.write() as session:
            add_steps(session, keep_module_set(session, modules), steps_in(built))
            keys = [article.id for article in articles]
            rows = corpora.documents_by_key(session, corpus.id, keys, hidden_too=True)
        for name, made in built["runs"].items():
            run = addition.create(RunRow(name=name, corpus_id=corpus.id, **made["run"]))
            outputs = {rows[key]: output for key, output in made["outputs"].items()}
            ids = addition.add_outputs((run, _prepared(run, *pair)) for pair in outputs.items())
            checked = zip(ids, (output["verdicts"] for output in outputs.values()), strict=True)
            with addition.write() as session:
                verdicts.add(session, built["checked_by"], dict(checked))
        with addition.showing():
            pass
    create_demo_studies(workspace)


def _prepared(run: RunRow, document: DocumentRow, output: dict[str, Any]) -> NewOutput:
    summary = summary_from_json(output)
    return new_outputs.prepare(
        document,
        summary.sentences,
        [summary.program] if summary.program else [],
        target=document.reference if run.system in runs.EXPLAINING_SYSTEMS else (),
        scores=output["scores"],
        notes=summary.notes,
        sources=output["sources"],
    )


def load_demo_if_empty(workspace: Workspace) -> None:
    with workspace.database.read() as session:
        if names.every(session, CorpusRow):
            return
    load_demo(workspace)
