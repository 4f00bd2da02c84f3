"""Searches a corpus into a run, saving each document as it finishes."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from importlib.util import find_spec

from db.repositories import corpora, names, runs
from db.repositories.steps import keep_module_set
from db.tables.runs import CorpusRow, RunRow
from engine.corpus.document import Document
from engine.errors import SumprogError
from engine.modules.backend import Hardware
from engine.modules.executor import Executor
from engine.modules.module_set import ModuleSet
from engine.modules.seq2seq import load_modules
from engine.search.outcomes import Outcome, search_each
from engine.search.settings import SearchSettings
from engine.search.sp_search import usable_arities
from study.workspace.workspace import Workspace

SYSTEM = "sp-search"
DOCUMENTS_PER_READ = 200
DOCUMENTS_PER_BATCH = {"cpu": 2, "mps": 4, "cuda": 32}


@dataclass(frozen=True, slots=True)
class SearchProgress:
    """Documents that have a program, of those asked for, and the errors of this call by id."""

    done: int
    total: int
    failures: dict[str, str]


def search_corpus(
    workspace: Workspace,
    corpus: str,
    run: str,
    settings: SearchSettings,
    modules: ModuleSet,
    *,
    limit: int | None = None,
    hardware: Hardware | None = None,
    batch_size: int | None = None,
    ray: str | None = None,
    on_progress: Callable[[SearchProgress], object] = lambda _: None,
) -> SearchProgress:
    """Find a program for each reference. Called again, it does only what is missing or failed."""
    usable_arities(modules.arities, settings)
    with _searcher(workspace, modules, settings, hardware or Hardware(), ray, batch_size) as search:
        row = open_search_run(workspace, corpus, run, settings, modules)
        with workspace.database.read() as session:
            total = corpora.count_documents(session, row.corpus_id)
        total = min(total, limit or total)
        done = total - sum(1 for _ in _unfinished(workspace, row, total))
        failures: dict[str, str] = {}
        on_progress(SearchProgress(done, total, failures))
        for outcome in search(_unfinished(workspace, row, total)):
            _save(workspace, row, outcome)
            if outcome.error:
                failures[outcome.document.id] = outcome.error
            else:
                done += 1
            on_progress(SearchProgress(done, total, failures))
    return SearchProgress(done, total, failures)


@contextmanager
def _searcher(
    workspace: Workspace,
    modules: ModuleSet,
    settings: SearchSettings,
    hardware: Hardware,
    ray: str | None,
    batch_size: int | None,
) -> Iterator[Callable[[Iterable[Document]], Iterator[Outcome]]]:
    store = workspace.step_store(modules.fingerprint)
    if ray is None:
        hardware = hardware.resolved()
        executor = Executor(load_modules(modules, hardware), store)
        size = batch_size or DOCUMENTS_PER_BATCH[hardware.device]
        yield lambda documents: search_each(documents, executor, settings, size)
        return
    if find_spec("ray") is None:
        raise SumprogError('--ray needs the ray extra. In the checkout, run: pip install ".[ray]"')
    from engine.search.on_ray import RayCluster

    with closing(RayCluster(ray, hardware)) as cluster:
        size = batch_size or DOCUMENTS_PER_BATCH[cluster.hardware.device]
        yield lambda documents: cluster.search_each(documents, modules, store, settings, size)


def open_search_run(
    workspace: Workspace, corpus: str, run: str, settings: SearchSettings, modules: ModuleSet
) -> RunRow:
    """Return the run to add to: a new one, or the one that the same settings began."""
    with workspace.database.write() as session:
        wanted = RunRow(
            name=run,
            corpus_id=names.get(session, CorpusRow, corpus).id,
            system=SYSTEM,
            settings=settings.model_dump(mode="json"),
            fingerprint=keep_module_set(session, modules),
        )
        if (row := names.find(session, RunRow, run)) is None:
            return names.add(session, wanted)
        if differences := _differences(row, wanted):
            raise SumprogError(
                f"The run '{run}' exists and differs in: {', '.join(differences)}. "
                "Repeat its command to resume it, or choose another name."
            )
        return row


def _differences(row: RunRow, wanted: RunRow) -> list[str]:
    if row.system != SYSTEM:
        return [f"system ({row.system})"]
    began = SearchSettings.model_validate(row.settings).model_dump(mode="json")
    return [
        *(["corpus"] if row.corpus_id != wanted.corpus_id else []),
        *(["module set"] if row.fingerprint != wanted.fingerprint else []),
        *(f"{name} ({value})" for name, value in began.items() if wanted.settings[name] != value),
    ]


def _unfinished(workspace: Workspace, run: RunRow, limit: int) -> Iterator[Document]:
    """Read a page at a time, so that memory is flat and no transaction outlives a search."""
    after = 0
    for start in range(0, limit, DOCUMENTS_PER_READ):
        with workspace.database.read() as session:
            count = min(DOCUMENTS_PER_READ, limit - start)
            page = corpora.documents_after(session, run.corpus_id, after, count)
            finished = runs.finished_documents(session, run.id, [row.id for row in page])
        yield from (corpora.as_document(row) for row in page if row.id not in finished)
        after = page[-1].id


def _save(workspace: Workspace, run: RunRow, outcome: Outcome) -> None:
    document, programs = outcome.document, outcome.programs
    summary = programs[0].summary(document.sentences) if programs else ()
    with workspace.database.write() as session:
        row = corpora.documents_by_key(session, run.corpus_id, [document.id])[document.id]
        runs.save_output(session, run.id, row, summary, programs, outcome.seconds, outcome.error)
