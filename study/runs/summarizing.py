"""Summarizes a corpus into a run, saving each document as it finishes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from sqlalchemy.orm import Session

from db.repositories import corpora, names, new_outputs, runs
from db.repositories.new_outputs import NewOutput
from db.repositories.notes import count_notes
from db.repositories.pieces import ROWS_PER_PIECE
from db.tables.runs import CorpusRow, DocumentRow, RunRow
from engine.batching import batches_of
from engine.corpus.document import Document
from engine.errors import SumprogError
from engine.modules.backends.hardware import Hardware
from engine.modules.executor import Executor
from engine.modules.module_set import ModuleSet, load_module_set
from engine.modules.seq2seq import load_modules
from engine.outcomes import Outcome, attempt
from engine.search.settings import DEFAULT_PRESET, PRESET_MODULES
from engine.summarizers.catalog import ALL_SYSTEMS, SummarizerSettings, load_summarizer
from engine.summarizers.extracts import extracted_sentences
from engine.summarizers.interface import Summary, executed
from study.runs.fill import OnProgress, Progress, fill_run, pending_documents
from study.runs.llm_summaries import llm_outcomes
from study.runs.requests import announce_summaries
from study.runs.run_plan import RunPlan, source_run
from study.workspace.workspace import Workspace

DOCUMENTS_PER_BATCH = {"cpu": 8, "mps": 16, "cuda": 128}


def summarize_corpus(
    workspace: Workspace,
    corpus: str,
    run: str,
    settings: SummarizerSettings,
    *,
    modules: ModuleSet | None = None,
    limit: int | None = None,
    hardware: Hardware | None = None,
    on_progress: OnProgress = lambda _: None,
) -> Progress:
    """Summarize each document. Called again, it does only what is missing or failed."""
    hardware = (hardware or Hardware()).resolved()
    with workspace.database.read() as session:
        settings = as_when_begun(session, run, settings)
        plan = plan_summaries(session, corpus, run, settings, modules)
    pending, modules = pending_documents(workspace, plan, limit), plan.modules
    extractor = partial(_extracted, workspace, plan.source) if plan.source else None
    store = workspace.step_store(modules.fingerprint) if modules else None
    executor = Executor(load_modules(modules, hardware), store) if modules else None
    arities = modules.arities if modules else {}
    summarizer = load_summarizer(settings, arities, hardware, extractor, store)
    announce_summaries(settings, modules, pending.count)
    size = 1 if settings.is_seq2seq else DOCUMENTS_PER_BATCH[hardware.device]
    if ALL_SYSTEMS[settings.system].is_instant:  # It takes less time than a commit does.
        size = ROWS_PER_PIECE

    def summarize(batch: Sequence[Document]) -> list[Summary]:
        summaries = [summarizer(document) for document in batch]
        return executed(batch, summaries, executor) if executor else summaries

    def work(documents: Iterator[Document]) -> Iterator[list[Outcome[Summary]]]:
        if settings.endpoint:
            return llm_outcomes(summarizer, executor, documents)
        return (attempt(batch, summarize) for batch in batches_of(documents, size))

    progress = fill_run(
        workspace, plan, pending, work, prepare_summary, new_outputs.save, on_progress
    )
    with workspace.database.read() as session:
        row = names.find(session, RunRow, run)
        return replace(progress, notes=count_notes(session, row.id)) if row else progress


def as_when_begun(session: Session, run: str, settings: SummarizerSettings) -> SummarizerSettings:
    row = names.find(session, RunRow, run)
    return settings.as_when_begun(row.settings) if row else settings


def plan_summaries(
    session: Session,
    corpus: str,
    run: str,
    settings: SummarizerSettings,
    modules: ModuleSet | None = None,
) -> RunPlan:
    modules, corpus_row = _modules_for(settings, modules), names.get(session, CorpusRow, corpus)
    if ALL_SYSTEMS[settings.system].needs_reference and not corpora.has_references(
        session, corpus_row.id
    ):
        raise SumprogError(f"An oracle needs reference summaries, and '{corpus}' has none.")
    kept = {name: value for name, value in settings.record().items() if name != "extracts"}
    source = source_run(session, settings.extracts, corpus_row)
    return RunPlan(run, corpus_row, settings.system, kept, modules, source)


def prepare_summary(document: DocumentRow, outcome: Outcome[Summary]) -> NewOutput:
    summary = outcome.result or Summary()
    return new_outputs.prepare(
        document,
        summary.sentences,
        [summary.program] if summary.program else [],
        seconds=outcome.seconds,
        error=outcome.error,
        notes=summary.notes,
    )


def _modules_for(settings: SummarizerSettings, given: ModuleSet | None) -> ModuleSet | None:
    if ALL_SYSTEMS[settings.system].runs_modules:
        return given or load_module_set(PRESET_MODULES[DEFAULT_PRESET])
    if given:
        raise SumprogError(f"The system '{settings.system}' runs no modules.")
    return None


def _extracted(workspace: Workspace, source: RunRow, document: Document) -> list[int]:
    with workspace.database.read() as session:
        output = runs.output_for(session, source.id, document.id)
    if output is None:
        raise SumprogError(f"The run '{source.name}' has no summary of this document.")
    return extracted_sentences(document.sentences, output.summary, output.program)
