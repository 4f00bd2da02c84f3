"""Fills a run. Searches, summarizers and fact checks all save, resume and report this way."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from sqlalchemy.orm import Session

from db.repositories import corpora, names, runs, summaries
from db.repositories.pieces import PacedWriter, pieces_of
from db.repositories.steps import keep_module_set
from db.tables.runs import DocumentRow, RunRow
from engine.corpus.document import Document
from engine.outcomes import Outcome, Result
from study.runs.run_plan import RunPlan
from study.workspace.workspace import Workspace

Prepared = TypeVar("Prepared")

DOCUMENTS_PER_READ = 200


@dataclass(frozen=True, slots=True)
class Progress:
    """Documents that are done, of those asked for, and the errors of this call by id.

    At the end of a summarizer's work, `notes` counts the whole run's notes. While long
    summaries are searched, `sentences` has those of the current batch that are done, and all.
    """

    done: int
    total: int
    failures: dict[str, str] = field(default_factory=dict)
    notes: Counter[str] = field(default_factory=Counter)
    sentences: tuple[int, int] | None = None

    @property
    def handled(self) -> int:
        return self.done + len(self.failures)

    @property
    def detail(self) -> str:
        return "{} of {} sentences".format(*self.sentences) if self.sentences else ""


OnProgress = Callable[[Progress], object]


@dataclass(frozen=True, slots=True)
class Pending:
    """The documents that a run lacks or failed on, read as they are needed."""

    documents: Iterator[Document]
    count: int
    total: int


def fill_run(
    workspace: Workspace,
    run: RunRow | RunPlan,
    pending: Pending,
    work: Callable[[Iterator[Document]], Iterable[Sequence[Outcome[Result]]]],
    prepare: Callable[[DocumentRow, Outcome[Result]], Prepared],
    save: Callable[[Session, RunRow, Sequence[Prepared]], None],
    on_progress: OnProgress,
) -> Progress:
    """Save each batch that `work` yields as it comes. `prepare` runs while no lock is held.

    A planned run is made with its first batch, so work that fails before that leaves none.
    """
    corpus, writer = run.corpus, PacedWriter(workspace.database)
    if isinstance(run, RunPlan):
        with writer.write() as session:
            if run.modules:
                keep_module_set(session, run.modules)
            run = run.begun(session) or run
    progress = Progress(pending.total - pending.count, pending.total)
    on_progress(progress)
    for batch in work(pending.documents):
        for piece in pieces_of(batch, lambda outcome: corpora.characters_in(outcome.document)):
            with workspace.database.read() as session:
                names.check_not_deleted(session, corpus if isinstance(run, RunPlan) else run)
                keys = [outcome.document.id for outcome in piece]
                rows = corpora.documents_by_key(session, corpus.id, keys)
            prepared = [prepare(rows[outcome.document.id], outcome) for outcome in piece]
            with writer.write() as session:
                if isinstance(run, RunPlan):
                    run = run.begin(session)
                names.check_not_deleted(session, run)
                save(session, run, prepared)
        failed = {outcome.document.id: outcome.error for outcome in batch if outcome.error}
        progress.failures.update(failed)
        progress = replace(progress, done=progress.done + len(batch) - len(failed))
        on_progress(progress)
    return progress


def pending_documents(
    workspace: Workspace, plan: RunPlan, limit: int | None, target: RunRow | None = None
) -> Pending:
    """With a `target`, take the documents that it summarized, with its summaries as references."""
    with workspace.database.read() as session:
        run = plan.begun(session)
        if target:
            total = runs.count_summaries(session, target.id)
        else:
            total = corpora.count_documents(session, plan.corpus.id)
    total = min(total, limit or total)

    def unfinished() -> Iterator[Document]:
        """A page at a time, so that memory is flat and no transaction outlives a model's work."""
        after = 0
        for start in range(0, total, DOCUMENTS_PER_READ):
            with workspace.database.read() as session:
                page = _page(session, plan, target, after, min(DOCUMENTS_PER_READ, total - start))
                finished = runs.finished_documents(session, run.id, [*page]) if run else set()
            yield from (document for key, document in page.items() if key not in finished)
            after = max(page, default=after)

    return Pending(unfinished(), sum(1 for _ in unfinished()) if run else total, total)


def _page(
    session: Session, plan: RunPlan, target: RunRow | None, after: int, count: int
) -> dict[int, Document]:
    if target:
        found = summaries.after(session, target.id, after, count)
        return {row.id: Document(row.key, tuple(row.sentences), summary) for row, summary in found}
    rows = corpora.documents_after(session, plan.corpus.id, after, count)
    return {row.id: corpora.as_document(row) for row in rows}
