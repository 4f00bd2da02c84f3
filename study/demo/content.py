"""The demo: fictional articles, the programs that the engine found for them, and a study."""

import gzip
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from db.repositories import corpora, names, runs
from db.repositories.steps import add_steps, keep_module_set
from db.tables.runs import CorpusRow, RunRow
from engine.corpus.document import Document
from engine.corpus.readers import read_documents
from engine.errors import SumprogError
from engine.files import replacing
from engine.metrics.rouge import score_summary
from engine.modules.executor import Executor
from engine.modules.interface import Candidate, MemoryStepStore, Request
from engine.modules.module_set import ModuleSet, load_module_set
from engine.modules.seq2seq import load_modules
from engine.program.serial import program_from_json, program_to_json
from engine.search.settings import DEFAULT_PRESET, PRESET_MODULES, search_settings
from engine.search.sp_search import search
from study.demo.studies import create_demo_studies
from study.workspace.searching import SYSTEM
from study.workspace.workspace import Workspace

ARTICLES = Path(__file__).with_name("articles.jsonl")
PROGRAMS = Path(__file__).with_name("programs.json.gz")
CORPUS = "demo"
NOTE = "Fictional articles, written by a language model."
RUNS = {"demo-search": search_settings(), "demo-top-1": search_settings(candidates=1)}


def demo_modules() -> ModuleSet:
    return load_module_set(PRESET_MODULES[DEFAULT_PRESET])


def demo_articles() -> list[Document]:
    return list(read_documents(ARTICLES))


def read_demo() -> dict[str, Any]:
    built: dict[str, Any] = json.loads(gzip.decompress(PROGRAMS.read_bytes()))
    return built


def build_demo(on_document: Callable[[], object], path: Path = PROGRAMS) -> None:
    """Search the articles with the shipped modules, and write the programs and every step."""
    modules, store = demo_modules(), MemoryStepStore()
    executor = Executor(load_modules(modules), store)
    found: dict[str, dict[str, Any]] = {name: {} for name in RUNS}
    for article in demo_articles():
        for name, settings in RUNS.items():
            [[program, *_]] = search([article], executor, settings)
            # Scored here, because loading the stemmer would slow the first start by seconds.
            scores = score_summary(program.summary(article.sentences), article.reference)
            found[name][article.id] = program_to_json(program), scores
        on_document()
    built = {"fingerprint": modules.fingerprint, "runs": found, "steps": list(store.steps.items())}
    with replacing(path) as partial:
        partial.write_bytes(gzip.compress(json.dumps(built).encode(), mtime=0))


def load_demo(workspace: Workspace) -> None:
    """Add the demo to a workspace. It needs no model."""
    built, modules, articles = read_demo(), demo_modules(), demo_articles()
    if built["fingerprint"] != modules.fingerprint:
        raise SumprogError("The demo was built with other weights. Run `sumprog demo build`.")
    steps = {
        Request(module, tuple(inputs)): tuple(Candidate(*one) for one in candidates)
        for (module, inputs), candidates in built["steps"]
    }
    with workspace.database.write() as session:
        corpus = names.add(session, CorpusRow(name=CORPUS, note=NOTE))
        corpora.add_documents(session, corpus.id, articles)
        add_steps(session, keep_module_set(session, modules), steps)
        rows = corpora.documents_by_key(session, corpus.id, [one.id for one in articles])
        for name, settings in RUNS.items():
            run = RunRow(name=name, corpus_id=corpus.id, system=SYSTEM)
            run.settings, run.fingerprint = settings.model_dump(mode="json"), modules.fingerprint
            names.add(session, run)
            for key, (trees, scores) in built["runs"][name].items():
                program = program_from_json(trees)
                summary = program.summary(rows[key].sentences)
                runs.save_output(session, run.id, rows[key], summary, [program], scores=scores)
    create_demo_studies(workspace)


def load_demo_if_empty(workspace: Workspace) -> None:
    with workspace.database.read() as session:
        if names.every(session, CorpusRow):
            return
    load_demo(workspace)
