"""Takes what people typed as a step's text out of the jobs and the step store.

It gets there as the input of the steps that were built on it, and their outputs repeat it.
"""

from collections.abc import Collection, Iterator, Sequence

from db.database import Database
from db.repositories import drafts, jobs
from db.repositories.steps import DatabaseStepStore, delete_steps
from db.tables.jobs import JobRow
from engine.batching import batches_of
from engine.modules.execution import execute_stored
from engine.modules.interface import Candidates, Request
from engine.program.serial import program_from_json
from study.jobs.model_jobs import EXECUTE
from study.workspace.workspace import Workspace

ROWS_A_WRITE = 500


def forget_wordings(workspace: Workspace, people: Collection[int]) -> bool:
    """Return whether any step was deleted. If it is cut off, another call finishes it."""
    database, own = workspace.database, set[str]()
    with database.read() as session:
        for content, texts in drafts.wordings_by_item(session, people):
            own |= set(texts) - set(_texts_in(content))
        asked = jobs.asked_for(session, EXECUTE) if own else ()
        theirs = [job for job in asked if not own.isdisjoint(job.payload["sentences"])]
    pieces = list(batches_of([job.key for job in theirs], ROWS_A_WRITE))
    for keys in pieces:
        with database.write() as session:  # The worker stores nothing more for these.
            jobs.move_all(session, keys, [jobs.QUEUED, jobs.RUNNING, jobs.FAILED], jobs.STOPPED)
    has_deleted = False
    for fingerprint in {job.payload["fingerprint"] for job in theirs}:
        alike = [job for job in theirs if job.payload["fingerprint"] == fingerprint]
        steps = _steps_on(own, alike, _Recording(database, fingerprint))
        # From the roots down, since a step is found only through those under it.
        for requests in batches_of(reversed(steps), ROWS_A_WRITE):
            with database.write() as session:
                delete_steps(session, fingerprint, requests)
            has_deleted = True
    for keys in pieces:
        with database.write() as session:
            jobs.delete_all(session, keys)
    return has_deleted


def _steps_on(own: set[str], work: Sequence[JobRow], store: "_Recording") -> list[Request]:
    """A wording that the model offered is not a person's own, and runs may rest on its steps."""
    programs = [
        (program_from_json(job.payload["program"]), job.payload["sentences"]) for job in work
    ]
    execute_stored(programs, store)
    public = {text for _, sentences in programs for text in sentences} - own
    left = store.found
    while free := [request for request in left if public.issuperset(request.inputs)]:
        public |= {candidate.text for request in free for candidate in left.pop(request)}
    return list(left)


class _Recording(DatabaseStepStore):
    def __init__(self, database: Database, fingerprint: str) -> None:
        super().__init__(database, fingerprint)
        self.found: dict[Request, Candidates] = {}

    def get(self, requests: Collection[Request]) -> dict[Request, Candidates]:
        self.found |= (found := super().get(requests))
        return found


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield " ".join(value.split())
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(part)
