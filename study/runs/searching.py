"""Searches a corpus into a run, saving each document as it finishes."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from importlib.util import find_spec

from sqlalchemy.orm import Session

from db.repositories import corpora, names, new_outputs, runs
from db.repositories.new_outputs import NewOutput
from db.tables.runs import CorpusRow, DocumentRow, RunRow
from engine.corpus.document import Document
from engine.errors import SumprogError
from engine.evidence.sources import summary_sources
from engine.modules.backends.endpoint import AT_ONCE_VARIABLE
from engine.modules.backends.hardware import Hardware
from engine.modules.executor import Executor, as_executor
from engine.modules.interface import Module
from engine.modules.module_set import ModuleSet
from engine.modules.seq2seq import load_modules
from engine.search.outcomes import Searched, search_each
from engine.search.settings import SearchSettings, as_when_begun
from engine.search.sp_search import OnSentences, usable_arities
from study.runs.fill import OnProgress, Progress, fill_run, pending_documents
from study.runs.requests import announce_search
from study.runs.run_plan import RunPlan, source_run
from study.workspace.workspace import Workspace

SYSTEM = runs.SEARCH_SYSTEM
OWN_MODULES = "own_modules"
DOCUMENTS_PER_BATCH = {"cpu": 4, "mps": 4, "cuda": 32}
QUEUE_THAT_FILLS_A_BATCH = 6


def search_corpus(
    workspace: Workspace,
    corpus: str,
    run: str,
    settings: SearchSettings,
    modules: ModuleSet | Iterable[Module],
    *,
    target: str | None = None,
    limit: int | None = None,
    hardware: Hardware | None = None,
    batch_size: int | None = None,
    ray: str | None = None,
    on_progress: OnProgress = lambda _: None,
) -> Progress:
    """Find a program for each reference, or for each summary of the run `target`.

    Called again, it does only what is missing or failed. A workspace cannot keep `modules`
    that are objects, so it stores their steps' texts with the run, and cannot execute them again.
    """
    chosen = modules if isinstance(modules, ModuleSet) else as_executor(modules)
    usable_arities(chosen.arities, settings)
    with workspace.database.read() as session:
        plan = plan_search(session, corpus, run, settings, chosen, target)
    settings = SearchSettings.model_validate(
        {name: value for name, value in plan.settings.items() if name != OWN_MODULES}
    )
    pending = pending_documents(workspace, plan, limit, plan.source)
    if isinstance(chosen, ModuleSet) and chosen.requests_per_step:
        if ray is not None:
            raise SumprogError(
                "Ray's workers cannot read the step store, so they would pay for steps twice. "
                f"Leave out --ray, and set {AT_ONCE_VARIABLE} to ask an endpoint more at a time."
            )
        documents = pending_documents(workspace, plan, limit, plan.source).documents
        announce_search(chosen, documents, settings)
    latest = Progress(0, pending.total)

    def hear(progress: Progress) -> None:
        nonlocal latest
        on_progress(latest := progress)

    def on_sentences(done: int, total: int) -> None:
        on_progress(replace(latest, sentences=(done, total)))

    local = hardware or Hardware()
    with _searcher(workspace, chosen, local, ray, batch_size, on_sentences) as search:

        def work(documents: Iterable[Document]) -> Iterator[list[Searched]]:
            return ([outcome] for outcome in search(documents, settings))

        return fill_run(workspace, plan, pending, work, _prepare, new_outputs.save, hear)


def documents_per_batch(device: str, settings: SearchSettings) -> int:
    """A short queue asks so little of each document that it takes more to keep a model busy."""
    return DOCUMENTS_PER_BATCH[device] * max(QUEUE_THAT_FILLS_A_BATCH // settings.queue_size, 1)


@contextmanager
def _searcher(
    workspace: Workspace,
    modules: ModuleSet | Executor,
    hardware: Hardware,
    ray: str | None,
    batch_size: int | None,
    on_sentences: OnSentences,
) -> Iterator[Callable[[Iterable[Document], SearchSettings], Iterator[Searched]]]:
    def size(device: str, settings: SearchSettings) -> int:
        return batch_size or documents_per_batch(device, settings)

    if ray is None:
        local = hardware.resolved()
        if isinstance(modules, Executor):
            executor = modules
        else:
            executor = Executor(
                load_modules(modules, local), workspace.step_store(modules.fingerprint)
            )
        yield lambda documents, settings: search_each(
            documents, executor, settings, size(local.device, settings), on_sentences
        )
        return
    if isinstance(modules, Executor):
        raise SumprogError("Ray's workers load a module set. Search with module objects locally.")
    store = workspace.step_store(modules.fingerprint)
    if find_spec("ray") is None:
        raise SumprogError('--ray needs the ray extra. In the checkout, run: pip install ".[ray]"')
    from engine.search.on_ray import RayCluster

    with closing(RayCluster(ray, hardware)) as cluster:
        yield lambda documents, settings: cluster.search_each(
            documents, modules, store, settings, size(cluster.hardware.device, settings)
        )


def plan_search(
    session: Session,
    corpus: str,
    run: str,
    settings: SearchSettings,
    modules: ModuleSet | Executor,
    target: str | None,
) -> RunPlan:
    corpus_row = names.get(session, CorpusRow, corpus)
    source = source_run(session, target, corpus_row)
    if source and not runs.count_summaries(session, source.id):
        raise SumprogError(f"The run '{target}' has no summaries to explain yet.")
    if not source and not corpora.has_references(session, corpus_row.id):
        raise SumprogError(
            f"The corpus '{corpus}' has no reference summaries to explain. "
            "Import or generate a run of summaries, and explain that with --target."
        )
    row = names.find(session, RunRow, run)
    if row and row.system == SYSTEM:
        settings = as_when_begun(settings, row.settings)
    chosen, defaults = settings.model_dump(mode="json"), SearchSettings().model_dump(mode="json")
    if isinstance(modules, Executor):
        return RunPlan(
            run, corpus_row, SYSTEM, chosen | {OWN_MODULES: modules.arities}, None, source
        )
    return RunPlan(run, corpus_row, SYSTEM, chosen, modules, source, defaults)


def _prepare(document: DocumentRow, outcome: Searched) -> NewOutput:
    programs, target = outcome.result or (), outcome.document.reference
    return new_outputs.prepare(
        document,
        programs[0].summary(document.sentences) if programs else (),
        programs,
        target=target,
        seconds=outcome.seconds,
        error=outcome.error,
        sources=summary_sources(target, document.sentences) if programs else None,
    )
