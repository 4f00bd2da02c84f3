"""Making, changing, pausing, closing and deleting studies."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

import tomli_w
from sqlalchemy.orm import Session

from db.repositories import names, removal, studies
from db.tables.studies import StudyItemRow, StudyRow
from engine.errors import SumprogError
from study.builder.wordings import forget_wordings
from study.core.protocol import StudyProtocol
from study.service.kinds import KINDS, checked_protocol, protocol_of
from study.service.participants import add_people, new_nonce
from study.service.traces import remove_traces
from study.workspace.workspace import Workspace

State = Literal["open", "paused", "closed"]


@dataclass(frozen=True, slots=True)
class StudyInfo:
    """`frozen_at` is when the first participant consented. From then on the protocol is fixed.

    `model` names the one whose copy of a study this is.
    """

    name: str
    protocol: StudyProtocol
    state: str
    frozen_at: datetime | None
    model: str | None = None


@dataclass(frozen=True, slots=True)
class Plan:
    """A checked protocol and the items that it draws. Nothing is stored yet."""

    protocol: StudyProtocol
    items: Sequence[StudyItemRow]

    @property
    def design(self) -> str:
        return KINDS[self.protocol.kind].design(self.protocol, self.items)


def plan_study(workspace: Workspace, values: Mapping[str, Any], source: str = "The study") -> Plan:
    protocol = checked_protocol(values, source)
    return Plan(protocol, KINDS[protocol.kind].choose_items(workspace, protocol))


def stored_plan(workspace: Workspace, study: str) -> Plan:
    with workspace.database.read() as session:
        row = names.get(session, StudyRow, study)
        return Plan(protocol_of(row), studies.items_of(session, row.id))


def create_study(
    workspace: Workspace, protocol: Mapping[str, Any], source: str = "The study"
) -> str:
    """Create a study from the values that its TOML file would hold, and return its name."""
    plan = plan_study(workspace, protocol, source)
    with workspace.database.write() as session:
        add_people(session, store_plan(session, plan), plan.protocol.participants)
    return plan.protocol.name


def store_plan(session: Session, plan: Plan) -> StudyRow:
    protocol = plan.protocol
    row = names.add(session, StudyRow(name=protocol.name, kind=protocol.kind, protocol={}))
    _fill(session, row, plan)
    studies.log(session, row, "created")
    return row


def revise_study(
    workspace: Workspace, protocol: Mapping[str, Any], source: str = "The study"
) -> str:
    """Give a study that nobody has started a new protocol and new items. Its links stay valid."""
    plan = plan_study(workspace, protocol, source)
    with workspace.database.write() as session:
        row = names.get(session, StudyRow, plan.protocol.name)
        if row.taken_by:
            raise SumprogError(f"'{row.name}' is a model's copy. Revise '{row.taken_by['study']}'.")
        if row.frozen_at:
            raise SumprogError(
                f"The protocol of '{row.name}' has been frozen since its first participant "
                f"started, on {row.frozen_at:%Y-%m-%d}. Create a study with another name."
            )
        if row.kind != plan.protocol.kind:
            raise SumprogError(f"'{row.name}' is a {row.kind} study, and its kind cannot change.")
        studies.delete_items(session, row.id)
        _fill(session, row, plan)
        linked = sum(not person.is_grader for person in studies.participants_of(session, row.id))
        add_people(session, row, max(plan.protocol.participants - linked, 0))
        studies.log(session, row, "revised")
    return row.name


def _fill(session: Session, row: StudyRow, plan: Plan) -> None:
    if plan.protocol.open_link != row.protocol.get("open_link", False):
        row.nonce = (row.nonce or new_nonce()) if plan.protocol.open_link else None
    row.protocol = plan.protocol.model_dump(mode="json")
    removal.check_outputs_stay(session, [item.output_id for item in plan.items if item.output_id])
    for item in plan.items:
        item.study_id = row.id
    session.add_all(plan.items)


def set_state(workspace: Workspace, study: str, state: State) -> None:
    """Pause, close or reopen a study. Only an open one takes answers; graders can always work."""
    with workspace.database.write() as session:
        row = names.get(session, StudyRow, study)
        if row.state != state:
            row.state = state
            studies.log(session, row, state)


def delete_study(workspace: Workspace, study: str, *, with_answers: bool = False) -> None:
    with workspace.database.read() as session:
        people = studies.participants_of(session, names.get(session, StudyRow, study).id)
    with_steps = with_answers and forget_wordings(workspace, [person.id for person in people])
    with workspace.database.write() as session:
        row = names.get(session, StudyRow, study)
        if row.frozen_at and not with_answers:
            who = "A model has" if row.taken_by else "People have"
            raise SumprogError(
                f"{who} taken part in '{study}'. Export it first, then delete it with "
                "--with-answers."
            )
        removal.hide_study(session, row)
    removal.sweep_in_turn(workspace.database)
    remove_traces(workspace, "They go with the next erasure, or deletion of a study.", with_steps)


def list_studies(workspace: Workspace) -> list[StudyInfo]:
    with workspace.database.read() as session:
        return [
            StudyInfo(
                row.name,
                protocol_of(row),
                row.state,
                row.frozen_at,
                (row.taken_by or {}).get("model"),
            )
            for row in names.every(session, StudyRow)
        ]


def protocol_toml(protocol: StudyProtocol) -> str:
    """Return a file from which `sumprog study create` makes the same study."""
    values = protocol.model_dump(mode="json", exclude_none=True)
    return tomli_w.dumps(values, multiline_strings=True)
