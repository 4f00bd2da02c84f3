"""Renames and deletes corpora and runs, unless something depends on them."""

from typing import Literal

from sqlalchemy.orm import Session

from db.database import StorageError
from db.repositories import corpora, jobs, names, removal, runs
from db.tables.jobs import JobRow
from db.tables.runs import CorpusRow, RunRow
from engine.errors import SumprogError
from engine.wording import counted
from study.runs.written import written_on
from study.workspace.batch_lock import is_batch_running
from study.workspace.workspace import Workspace

Kind = Literal["corpus", "run"]

# The keys of a job's payload that hold a name.
_NAMING = {"corpus": ("corpus",), "run": ("run", "target")}
_RENAMED = "renamed or deleted"


def rename(workspace: Workspace, kind: Kind, name: str, new_name: str) -> None:
    with workspace.database.write() as session:
        row, _ = _changeable(workspace, session, kind, name)
        if new_name == name:
            return
        if isinstance(row, CorpusRow):
            names.check_free(session, CorpusRow, new_name)
        else:
            names.check_free(session, RunRow, new_name)
        if _jobs_naming(session, kind, new_name):
            raise SumprogError(f"A job on the Data page has taken the name '{new_name}'.")
        row.name = new_name
        for job in _jobs_naming(session, kind, name):
            renamed = dict.fromkeys(_keys(job.payload, kind, name), new_name)
            jobs.set_payload(job, job.payload | renamed)


def obstacle_to_change(
    workspace: Workspace, kind: Kind, name: str, changed: str = _RENAMED
) -> str | None:
    """Say why it cannot be changed now, if a study or a job depends on it."""
    try:
        with workspace.database.read() as session:
            _changeable(workspace, session, kind, name, changed)
    except StorageError:
        raise
    except SumprogError as refusal:
        return str(refusal)
    return None


def loss_from_deleting(workspace: Workspace, kind: Kind, name: str) -> str:
    """Say what `delete` would remove, or refuse as it would."""
    written = written_on(workspace, kind, name).counts()
    with workspace.database.read() as session:
        row, affected = _deletable(workspace, session, kind, name)
        if kind == "run":
            count = counted(runs.count_summaries(session, row.id), "summary", "summaries")
            return f"the run '{name}' ({', '.join([count, *written])})"
        documents = counted(corpora.count_documents(session, row.id), "document")
        its_runs = f" and its runs: {', '.join(run.name for run in affected)}" if affected else ""
        return f"the corpus '{name}' ({', '.join([documents, *written])}){its_runs}"


def delete(workspace: Workspace, kind: Kind, name: str) -> None:
    """Delete a run, or a corpus with its runs."""
    with workspace.database.write() as session:
        row, affected = _deletable(workspace, session, kind, name)
        for job in _jobs_naming(session, kind, name):
            session.delete(job)
        for run in affected:
            run.source_id = None
        for doomed in {row, *affected}:
            names.hide(doomed)
    removal.sweep_if_free(workspace.database)


def _deletable(
    workspace: Workspace, session: Session, kind: Kind, name: str
) -> tuple[CorpusRow | RunRow, list[RunRow]]:
    row, affected = _changeable(workspace, session, kind, name)
    made_from = [run.name for run in names.every(session, RunRow) if run.source is row]
    if made_from:
        raise SumprogError(
            f"Other runs were made from '{name}'. Delete them first: {', '.join(made_from)}."
        )
    return row, affected


def _changeable(
    workspace: Workspace, session: Session, kind: Kind, name: str, changed: str = _RENAMED
) -> tuple[CorpusRow | RunRow, list[RunRow]]:
    """Return the corpus or run, and the runs that a change to it touches."""
    row: CorpusRow | RunRow
    if kind == "corpus":
        row = names.get(session, CorpusRow, name)
        affected = [run for run in names.every(session, RunRow) if run.corpus_id == row.id]
    else:
        affected = [row := names.get(session, RunRow, name)]
    using = removal.studies_using(session, [run.id for run in affected])
    named = removal.studies_naming(session, "corpus" if kind == "corpus" else "start_from", name)
    if studies := sorted({*using, *named}):
        raise SumprogError(
            f"The {kind} '{name}' cannot be {changed} while a study uses it: {', '.join(studies)}."
        )
    is_claimed = any(job.state == jobs.RUNNING for job in _jobs_naming(session, kind, name))
    if is_claimed and is_batch_running(workspace):
        raise SumprogError(f"A job is working on '{name}'. Cancel it on the Data page first.")
    return row, affected


def _jobs_naming(session: Session, kind: Kind, name: str) -> list[JobRow]:
    return [job for job in jobs.batches(session) if _keys(job.payload, kind, name)]


def _keys(values: dict[str, object], kind: Kind, name: str) -> list[str]:
    return [key for key in _NAMING[kind] if values.get(key) == name]
