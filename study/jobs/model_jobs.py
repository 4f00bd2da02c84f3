"""Work that pages leave for the model worker: how it is asked for, and how it is done."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from db.repositories import jobs
from db.tables.jobs import JobRow
from engine.corpus.document import Document
from engine.modules.execution import execute
from engine.modules.executor import Executor
from engine.program.serial import program_from_json, program_to_json
from engine.program.tree import Program
from engine.search.settings import SearchSettings
from engine.search.sp_search import search
from study.jobs.generating import Payload, generate_for_page
from study.workspace.workspace import Workspace

EXECUTE = "execute"

Executors = Callable[[str], Executor]


class Work(NamedTuple):
    kind: str
    payload: Payload


def execution_of(program: Program, sentences: Sequence[str], fingerprint: str) -> Work:
    """The results are not the job's: they land in the step store, where everything reads them."""
    trees = program_to_json(program.without_text())
    return Work(
        EXECUTE, {"fingerprint": fingerprint, "program": trees, "sentences": list(sentences)}
    )


def search_of(document: Document, settings: SearchSettings, fingerprint: str) -> Work:
    texts = {"sentences": list(document.sentences), "reference": list(document.reference)}
    chosen = settings.model_dump(mode="json")
    return Work("search", {"fingerprint": fingerprint, "settings": chosen, **texts})


def find_job(workspace: Workspace, work: Work) -> JobRow | None:
    with workspace.database.read() as session:
        return jobs.find(session, *work)


def ask_now(workspace: Workspace, work: Work) -> JobRow:
    """Return the job for work that a person is waiting for, queueing it if it is new."""
    if job := find_job(workspace, work):
        return job
    with workspace.database.write() as session:
        return jobs.enqueue(session, *work, jobs.SOMEONE_IS_WAITING)


def latest_failure(workspace: Workspace) -> str | None:
    with workspace.database.read() as session:
        return jobs.latest_error(session)


def retry_failed(workspace: Workspace) -> None:
    with workspace.database.write() as session:
        jobs.requeue(session, jobs.FAILED)


def execute_together(payloads: Sequence[Payload], executor: Executor) -> None:
    """Do the work of many execution jobs, with each level's steps in the same batches."""
    programs = [(program_from_json(each["program"]), each["sentences"]) for each in payloads]
    execute(programs, executor)


def _search(_: Workspace, payload: Payload, executors: Executors) -> Payload:
    executor = executors(payload["fingerprint"])
    document = Document("", tuple(payload["sentences"]), tuple(payload["reference"]))
    [programs] = search([document], executor, SearchSettings.model_validate(payload["settings"]))
    return {"program": program_to_json(programs[0])}


HANDLERS: dict[str, Callable[[Workspace, Payload, Executors], Payload]] = {
    "search": _search,
    "generate": generate_for_page,
}
