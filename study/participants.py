"""Participants, and the unguessable links that they come by."""

import hmac
import secrets
from dataclasses import dataclass

from db.repositories import names, studies
from db.tables.studies import ParticipantRow, StudyRow
from engine.errors import SumprogError
from study.workspace.workspace import Workspace

LINK_PARAMETER = "p"
NONCE_CHARACTERS = 12


@dataclass(frozen=True, slots=True)
class Participant:
    """A place in a study. Its link is the server's address, then `/?p=` and the token."""

    label: str
    token: str
    tasks_done: int
    tasks: int

    def link(self, server_url: str) -> str:
        return f"{server_url.rstrip('/')}/?{LINK_PARAMETER}={self.token}"


def label_of(row: ParticipantRow) -> str:
    return f"P{row.number}"


def add_participants(workspace: Workspace, study: str, count: int = 1) -> None:
    """Make links for `count` more people."""
    with workspace.database.write() as session:
        study_id = names.get(session, StudyRow, study).id
        session.add_all(
            new_participants(study_id, studies.last_participant_number(session, study_id), count)
        )


def new_participants(study_id: int, after: int, count: int) -> list[ParticipantRow]:
    return [
        ParticipantRow(study_id=study_id, number=n, nonce=secrets.token_hex(NONCE_CHARACTERS // 2))
        for n in range(after + 1, after + count + 1)
    ]


def list_participants(workspace: Workspace, study: str) -> list[Participant]:
    """Return each participant's link and progress. Those who have not started have no tasks."""
    with workspace.database.read() as session:
        participants = []
        for row in studies.participants_of(session, names.get(session, StudyRow, study).id):
            tasks = [task for task in studies.tasks_of(session, row.id) if task.item_id]
            done = sum(task.finished_at is not None for task in tasks)
            token = _token(workspace, row.nonce)
            participants.append(Participant(label_of(row), token, done, len(tasks)))
        return participants


def participant_with(workspace: Workspace, token: str) -> ParticipantRow:
    nonce = token[:NONCE_CHARACTERS]
    if hmac.compare_digest(token.encode(), _token(workspace, nonce).encode()):
        with workspace.database.read() as session:
            if row := studies.participant_by_nonce(session, nonce):
                return row
    raise SumprogError(
        "This link is not valid. Check that it was copied whole, or ask for it again."
    )


def _token(workspace: Workspace, nonce: str) -> str:
    return nonce + hmac.new(workspace.secret, nonce.encode(), "sha256").hexdigest()[:32]
