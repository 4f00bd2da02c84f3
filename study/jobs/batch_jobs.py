"""Work over a whole corpus that a page starts: how it is asked for, followed and done.

A payload holds only names of what the workspace or the package has: no model and no path.
"""

from collections.abc import Callable
from dataclasses import dataclass

from sqlalchemy.orm import Session

from db.repositories import corpora, jobs, names, runs
from db.tables.jobs import JobRow
from db.tables.runs import CorpusRow, RunRow
from engine.errors import SumprogError
from engine.modules.module_set import ModuleSet, load_module_set
from engine.search.settings import PRESET_MODULES, SearchSettings, search_settings
from engine.summarizers.catalog import SYSTEMS, summarizer_settings
from engine.wording import counted
from study.jobs.generating import Payload
from study.runs.factuality import score_factuality
from study.runs.fill import OnProgress, Progress
from study.runs.searching import plan_search, search_corpus
from study.runs.summarizing import as_when_begun, plan_summaries, summarize_corpus
from study.workspace.workspace import Workspace

SEARCH, SUMMARIZE, FACTUALITY = "search-corpus", "summarize", "factuality"
_UNDER_WAY = (jobs.QUEUED, jobs.RUNNING)
_ENDED = (jobs.STOPPED, jobs.FAILED, jobs.DONE)


@dataclass(frozen=True, slots=True)
class BatchJob:
    """`total` is None until the job has begun. `problem` is its error, or that of its documents."""

    id: int
    title: str
    run: str
    state: str
    done: int
    total: int | None
    seconds_left: float | None
    problem: str | None

    @property
    def is_under_way(self) -> bool:
        return self.state in _UNDER_WAY

    @property
    def is_starting(self) -> bool:
        return self.state == jobs.RUNNING and self.seconds_left is None

    @property
    def can_resume(self) -> bool:
        return not self.is_under_way and (self.state != jobs.DONE or self.done != self.total)


def start_search(
    workspace: Workspace,
    corpus: str,
    run: str,
    preset: str,
    *,
    target: str | None = None,
    limit: int | None = None,
    top_1: bool = False,
) -> None:
    chosen = {"preset": preset, "target": target, "top_1": top_1}
    payload = {"corpus": corpus, "run": run, "limit": limit, **chosen}
    settings, modules = _search_setup(payload)
    with workspace.database.write() as session:
        plan = plan_search(session, corpus, run, settings, modules, target)
        plan.begun(session)
        if not target:
            _require_references(session, plan.corpus, limit)
        _start(session, SEARCH, payload)


def start_summarizer(
    workspace: Workspace, corpus: str, run: str, system: str, *, limit: int | None = None
) -> None:
    with workspace.database.write() as session:
        settings = as_when_begun(session, run, summarizer_settings(system))
        plan = plan_summaries(session, corpus, run, settings)
        plan.begun(session)
        if SYSTEMS[system].needs_reference:
            _require_references(session, plan.corpus, limit)
        _start(session, SUMMARIZE, {"corpus": corpus, "run": run, "limit": limit, "system": system})


def start_factuality(
    workspace: Workspace, run: str, *, against_reference: bool = False, limit: int | None = None
) -> None:
    kinds = ["steps", "document", *(["reference"] if against_reference else [])]
    with workspace.database.write() as session:
        row = names.get(session, RunRow, run)
        if not runs.count_summaries(session, row.id):
            raise SumprogError(f"The run '{run}' has no summaries to check yet.")
        if against_reference:
            _require_references(session, row.corpus, None)
        corpus = row.corpus.name
        _start(session, FACTUALITY, {"corpus": corpus, "run": run, "limit": limit, "kinds": kinds})


def list_jobs(workspace: Workspace) -> list[BatchJob]:
    """Return the jobs, the latest first."""
    with workspace.database.read() as session:
        return [_described(row) for row in reversed(jobs.batches(session))]


def cancel(workspace: Workspace, job_id: int) -> None:
    """Stop a job. The documents that it has finished are kept."""
    with workspace.database.write() as session:
        jobs.move(session, job_id, _UNDER_WAY, jobs.STOPPED)


def resume(workspace: Workspace, job_id: int) -> None:
    with workspace.database.write() as session:
        _queue_again(session, job_id)


def dismiss(workspace: Workspace, job_id: int) -> None:
    """Take a job that has ended off the list. Its run stays."""
    with workspace.database.write() as session:
        if (row := session.get(JobRow, job_id)) and row.state in _ENDED:
            session.delete(row)


def _require_references(session: Session, corpus: CorpusRow, limit: int | None) -> None:
    """Refuse a job that would fail on every one of its documents."""
    if not corpora.has_references(session, corpus.id):
        raise SumprogError(f"This job needs reference summaries, and '{corpus.name}' has none.")
    if limit and not corpora.has_references(session, corpus.id, among_first=limit):
        raise SumprogError(
            f"This job needs reference summaries, and '{corpus.name}' has none in its first "
            f"{counted(limit, 'document')}. Take more of them."
        )


def _start(session: Session, kind: str, payload: Payload) -> None:
    """Queue the work, in place of an ended job for the same run."""
    for other in jobs.batches(session):
        is_rival = (other.kind == FACTUALITY) == (kind == FACTUALITY)
        if is_rival and other.payload["run"] == payload["run"] and other.payload != payload:
            if other.state in _UNDER_WAY:
                raise SumprogError(
                    f"Another job is under way for the run '{payload['run']}'. Wait, or cancel it."
                )
            session.delete(other)
    job = jobs.enqueue(session, kind, payload, jobs.BATCH)
    session.flush()
    _queue_again(session, job.id)


def _queue_again(session: Session, job_id: int) -> None:
    jobs.move(session, job_id, _ENDED, jobs.QUEUED, error=None, seconds_left=None)


def _described(row: JobRow) -> BatchJob:
    payload = row.payload
    if row.kind == SEARCH:
        explained = payload["target"] or f"the references of {payload['corpus']}"
        title = f"Explain {explained}"
    elif row.kind == SUMMARIZE:
        title = f"Summarize {payload['corpus']}"
    else:
        title = "Score factuality"
    return BatchJob(
        row.id,
        title,
        payload["run"],
        row.state,
        row.done or 0,
        row.total,
        row.seconds_left,
        row.error,
    )


def _search_setup(payload: Payload) -> tuple[SearchSettings, ModuleSet]:
    settings = search_settings(payload["preset"], **({"candidates": 1} if payload["top_1"] else {}))
    return settings, load_module_set(PRESET_MODULES[payload["preset"]])


def _search(workspace: Workspace, payload: Payload, on_progress: OnProgress) -> Progress:
    return search_corpus(
        workspace,
        payload["corpus"],
        payload["run"],
        *_search_setup(payload),
        target=payload["target"],
        limit=payload["limit"],
        on_progress=on_progress,
    )


def _summarize(workspace: Workspace, payload: Payload, on_progress: OnProgress) -> Progress:
    corpus, run, limit = payload["corpus"], payload["run"], payload["limit"]
    settings = summarizer_settings(payload["system"])
    return summarize_corpus(workspace, corpus, run, settings, limit=limit, on_progress=on_progress)


def _factuality(workspace: Workspace, payload: Payload, on_progress: OnProgress) -> Progress:
    run, kinds, limit = payload["run"], payload["kinds"], payload["limit"]
    return score_factuality(workspace, run, kinds, limit=limit, on_progress=on_progress)


RUNNERS: dict[str, Callable[[Workspace, Payload, OnProgress], Progress]] = {
    SEARCH: _search,
    SUMMARIZE: _summarize,
    FACTUALITY: _factuality,
}
