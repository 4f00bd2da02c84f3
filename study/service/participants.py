"""Participants, the unguessable links that they come by, and what a researcher can do to either."""

import hmac
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy.orm import Session

from db.repositories import names, studies
from db.tables.studies import CLOSED, OPEN, ParticipantRow, StudyRow
from engine.errors import SumprogError
from study.builder.typed_text import storable_text
from study.builder.wordings import forget_wordings
from study.core.protocol import MAX_LINKS
from study.core.records import CHECK, COMMENTS, ERASED, HAD_STARTED, RELEASED, Records, label_of
from study.service.kinds import KINDS, records_of
from study.service.traces import remove_traces
from study.service.workers import check_id, check_session
from study.workspace.workspace import Workspace

LINK_PARAMETER = "p"
NONCE_CHARACTERS = 12
_NOT_VALID = "This link is not valid. Check that it was copied whole, or ask for it again."


@dataclass(frozen=True, slots=True)
class Participant:
    """A line of the progress board. `token` is None once the link is revoked, and
    empty for a model.

    `flag` is a mark against someone who skipped more items than they answered.
    """

    label: str
    token: str | None
    is_grader: bool
    worker_id: str | None
    session_id: str | None
    status: str
    arm: str | None
    consented_at: datetime | None
    done: int
    planned: int
    skipped: int
    minutes: float
    check_attempts: int
    attention_failures: int
    exclusion: str | None
    comment: str
    flag: str | None

    @property
    def progress(self) -> str:
        return f"{self.done} of {self.planned}" if self.planned else str(self.done)

    @property
    def standing(self) -> str:
        """Return the status, with all else that a researcher should see beside it."""
        is_revoked = self.token is None and self.status != ERASED
        parts = "grader" * self.is_grader, self.status, self.flag, "link revoked" * is_revoked
        return ", ".join(filter(None, parts))

    def link(self, server_url: str) -> str:
        return _link(server_url, self.token) if self.token else ""


def new_nonce() -> str:
    return secrets.token_hex(NONCE_CHARACTERS // 2)


def add_people(
    session: Session, study: StudyRow, count: int, **columns: Any
) -> list[ParticipantRow]:
    last = studies.last_participant_number(session, study.id)
    rows = [
        ParticipantRow(study=study, number=last + n, nonce=new_nonce(), **columns)
        for n in range(1, count + 1)
    ]
    session.add_all(rows)
    session.flush()
    return rows


def add_participants(
    workspace: Workspace, study: str, count: int = 1, *, graders: bool = False
) -> list[str]:
    """Make links for `count` more participants or graders, and return their labels."""
    if not 0 <= count <= MAX_LINKS:
        raise SumprogError(f"Make from 1 to {MAX_LINKS:,} links at a time.")
    with workspace.database.write() as session:
        row = names.get(session, StudyRow, study)
        if count and not graders:
            _check_takes_people(row)
        if graders and count and not KINDS[row.kind].grading:
            raise SumprogError(f"'{study}' is a {row.kind} study, which has no graders.")
        return [label_of(person) for person in add_people(session, row, count, is_grader=graders)]


def list_participants(workspace: Workspace, study: str) -> list[Participant]:
    records = records_of(workspace, study)
    return [_describe(workspace, records, person) for person in records.people]


def participant_with(
    workspace: Workspace,
    token: str,
    worker_id: str = "",
    session_id: str = "",
    *,
    admit: bool = True,
) -> ParticipantRow:
    """Return who has come by a link. With `admit`, the open link adds a worker id that is new."""
    nonce, worker_id, session_id = (
        _nonce_in(workspace, token),
        worker_id.strip(),
        session_id.strip(),
    )
    with workspace.database.read() as session:
        if person := studies.participant_by_nonce(session, nonce):
            if _is_model(person):
                raise SumprogError(_NOT_VALID)
            return person
        if (study := studies.study_by_nonce(session, nonce)) is None:
            raise SumprogError(_NOT_VALID)
        check_id(worker_id, "worker id")
        if session_id:
            check_id(session_id, "session id")
        person = studies.find_worker(session, study.id, worker_id)
    if person is None and not admit:
        raise SumprogError(_NOT_VALID)
    if person is None or (session_id and person.session_id is None):
        person = _admit(workspace, study.id, worker_id, session_id)
    check_session(person.session_id, session_id)
    if person.nonce is None:
        raise SumprogError("The researchers have closed this study to your worker id.")
    return person


def _admit(workspace: Workspace, study_id: int, worker_id: str, session_id: str) -> ParticipantRow:
    """Add the worker if they are new, and bind them to the first session id that they bring."""
    with workspace.database.write() as session:
        study = session.get_one(StudyRow, study_id)
        person = studies.find_worker(session, study_id, worker_id)
        if person is None and study.state != OPEN:
            later = "" if study.state == CLOSED else " Please try this link again later."
            raise SumprogError(f"This study is {study.state}.{later}")
        person = person or add_people(session, study, 1, worker_id=worker_id)[0]
        person.session_id = person.session_id or session_id.lower() or None
        return person


def open_link(workspace: Workspace, study: str, server_url: str) -> str | None:
    """Return the link that anyone with a worker id can join by, if the study has one."""
    with workspace.database.read() as session:
        nonce = names.get(session, StudyRow, study).nonce
    return nonce and _link(server_url, _token(workspace, nonce))


def set_open_link(workspace: Workspace, study: str, wanted: bool) -> None:
    """Revoke the open link, and make a new one if one is `wanted`."""
    with workspace.database.write() as session:
        row = names.get(session, StudyRow, study)
        if wanted:
            _check_takes_people(row)
        row.nonce = new_nonce() if wanted else None
        studies.log(session, row, "open link issued" if wanted else "open link revoked")


def revoke_link(workspace: Workspace, study: str, label: str) -> None:
    """Shut one person out, by either kind of link. Their answers stay."""
    with _changing(workspace, study, label) as (session, person):
        person.nonce = None
        studies.log(session, person, "link revoked")


def reissue_link(workspace: Workspace, study: str, label: str) -> str:
    """Give a person a new link to where they were, in place of the old. Return their label."""
    with _changing(workspace, study, label) as (session, person):
        if _is_model(person):
            _check_takes_people(person.study)
        person.nonce, person.session_id = new_nonce(), None
        studies.log(session, person, "link reissued")
        return label_of(person)


def exclude(workspace: Workspace, study: str, label: str, reason: str) -> None:
    """Leave a person's answers out of reports and free their place. Exports keep them, marked."""
    if not (reason := storable_text(reason)):
        raise SumprogError("Give a reason for the exclusion. The report states it.")
    with _changing(workspace, study, label) as (session, person):
        person.exclusion = reason
        studies.log(session, person, "excluded", reason=reason)


def release(workspace: Workspace, study: str, label: str) -> None:
    """End an unfinished person's part and free their place. What they have answered counts."""
    with _changing(workspace, study, label) as (session, person):
        if person.is_grader or person.outcome not in (None, RELEASED):
            who = "is a grader" if person.is_grader else f"has the status '{person.outcome}'"
            raise SumprogError(
                f"{label_of(person)} {who}, so there is no unfinished place to free. "
                "To leave their answers out, exclude them."
            )
        person.outcome = RELEASED
        studies.log(session, person, RELEASED)


def include(workspace: Workspace, study: str, label: str) -> None:
    """Undo an exclusion or, if there is none, a release."""
    with _changing(workspace, study, label) as (session, person):
        if person.exclusion is None and person.outcome == RELEASED:
            person.outcome = None
        person.exclusion = None
        studies.log(session, person, "included again")


def erase(workspace: Workspace, study: str, label: str) -> None:
    """Delete all that a person did, their worker id and their link. Only the label is left."""
    with workspace.database.write() as session:
        (person := _find(session, study, label)).nonce = None  # So that they type nothing more.
    # A second call finishes one that was cut off, which may have deleted steps.
    with_steps = forget_wordings(workspace, [person.id]) or person.outcome == ERASED
    with workspace.database.write() as session:
        if (person := _find(session, study, label)).outcome != ERASED:
            _delete_all_of(session, person)
    remedy = f"Finish with `sumprog study erase {study} {label_of(person)}`."
    remove_traces(workspace, remedy, with_steps)


def _delete_all_of(session: Session, person: ParticipantRow) -> None:
    KINDS[person.study.kind].forget(session, person)
    studies.delete_work_of(session, person.id)
    studies.log(session, person, ERASED, **{HAD_STARTED: person.consented_at is not None})
    person.nonce = person.worker_id = person.session_id = person.exclusion = None
    person.consented_at = person.active_at = person.revisiting = None
    person.outcome, person.planned_items = ERASED, 0


@contextmanager
def _changing(
    workspace: Workspace, study: str, label: str
) -> Iterator[tuple[Session, ParticipantRow]]:
    with workspace.database.write() as session:
        if (person := _find(session, study, label)).outcome == ERASED:
            raise SumprogError(f"{label_of(person)} has been erased.")
        yield session, person


def _find(session: Session, study: str, label: str) -> ParticipantRow:
    """Find a person by their label or, since that is what they will quote, their worker id."""
    row = names.get(session, StudyRow, study)
    people, wanted = studies.participants_of(session, row.id), label.strip()
    labelled = (person for person in people if label_of(person) == wanted.upper())
    if (person := next(labelled, None) or studies.find_worker(session, row.id, wanted)) is None:
        raise SumprogError(
            f"The study '{study}' has no participant '{label}'. "
            "`sumprog study progress` lists them."
        )
    return person


def _describe(workspace: Workspace, records: Records[Any], person: ParticipantRow) -> Participant:
    done = [task for task in records.tasks[person.id] if task.item_id and task.finished_at]
    graded = (
        sum(grade.grader_id == person.id for grade in records.grades) if person.is_grader else 0
    )
    return Participant(
        label=label_of(person),
        token="" if _is_model(person) else person.nonce and _token(workspace, person.nonce),
        is_grader=person.is_grader,
        worker_id=person.worker_id,
        session_id=person.session_id,
        status=records.statuses[person.id],
        arm=KINDS[records.study.kind].arm(records.protocol, person),
        consented_at=person.consented_at,
        done=len(done) + graded,
        planned=person.planned_items,
        skipped=sum(task.skip_reason is not None for task in done),
        minutes=round(sum(records.clock.seconds_on(task) or 0 for task in done) / 60, 1),
        check_attempts=sum(answer["attempts"] for answer in records.answers_in(person, CHECK)),
        attention_failures=records.attention_failures(person),
        exclusion=person.exclusion,
        comment="".join(answer["comment"] for answer in records.answers_in(person, COMMENTS)),
        flag=records.skipping_flag(person),
    )


def _is_model(person: ParticipantRow) -> bool:
    return person.study.taken_by is not None and not person.is_grader


def _check_takes_people(study: StudyRow) -> None:
    if study.taken_by:
        raise SumprogError(
            f"'{study.name}' holds a model's answers, so no person can take part in it. "
            f"Make links for '{study.taken_by['study']}'."
        )


def _link(server_url: str, token: str) -> str:
    return f"{server_url.rstrip('/')}/?{LINK_PARAMETER}={token}"


def _token(workspace: Workspace, nonce: str) -> str:
    return nonce + hmac.new(workspace.secret, nonce.encode(), "sha256").hexdigest()[:32]


def _nonce_in(workspace: Workspace, token: str) -> str:
    nonce = token[:NONCE_CHARACTERS]
    if not token.isascii() or not hmac.compare_digest(token, _token(workspace, nonce)):
        raise SumprogError(_NOT_VALID)
    return nonce
