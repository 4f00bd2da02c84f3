"""A participant's path: test documents, training examples, then the same test documents again.

Each screen holds only what its phase may show, so a page cannot leak the model's program.
"""

import random
from dataclasses import dataclass
from functools import partial

from sqlalchemy.orm import Session

from db.repositories import drafts, jobs, names, runs, studies
from db.repositories.steps import kept_arities
from db.tables.base import now
from db.tables.drafts import DraftRow
from db.tables.runs import RunRow
from db.tables.studies import ParticipantRow, StudyItemRow, TaskRow
from engine.program.notation import format_program
from engine.program.tree import Program
from study.building.bench import Bench
from study.simulation.protocol import SimulationProtocol, protocol_of
from study.workspace.model_jobs import execution_of
from study.workspace.workspace import Workspace

BEFORE, TRAINING, AFTER = "before", "training", "after"
ITEM_ROLES = {BEFORE: "test", TRAINING: "training", AFTER: "test"}


@dataclass(frozen=True, slots=True)
class Position:
    task_id: int
    phase: str
    number: int
    count: int


@dataclass(frozen=True, slots=True)
class Introduction:
    position: Position
    instructions: str


@dataclass(frozen=True, slots=True)
class Example:
    position: Position
    sentences: tuple[str, ...]
    program: Program


@dataclass(frozen=True, slots=True)
class Exercise:
    position: Position
    bench: Bench


Screen = Introduction | Example | Exercise


def current_screen(workspace: Workspace, participant: ParticipantRow) -> Screen | None:
    """Return the first unfinished screen, or None once the participant has done them all."""
    with workspace.database.read() as session:
        tasks = studies.tasks_of(session, participant.id)
    task = _first_unfinished(tasks)
    if not tasks or (task and task.started_at is None):
        with workspace.database.write() as session:
            tasks = studies.tasks_of(session, participant.id) or _plan(session, participant)
            if task := _first_unfinished(tasks):
                _start(session, task)
    if task is None:
        return None
    in_phase = [one for one in tasks if one.phase == task.phase and one.item_id]
    number = sum(one.position <= task.position for one in in_phase)
    position = Position(task.id, task.phase, number, len(in_phase))
    return _screen(workspace, protocol_of(participant.study), task, position)


def finish_reading(workspace: Workspace, screen: Introduction | Example) -> None:
    with workspace.database.write() as session:
        task = session.get_one(TaskRow, screen.position.task_id)
        task.finished_at = task.finished_at or now()


def _first_unfinished(tasks: list[TaskRow]) -> TaskRow | None:
    return next((task for task in tasks if task.finished_at is None), None)


def _plan(session: Session, participant: ParticipantRow) -> list[TaskRow]:
    """Lay out each phase as an introduction and then its items, in this person's own order."""
    items = studies.items_of(session, participant.study_id)
    random.Random(f"{protocol_of(participant.study).seed}:{participant.number}").shuffle(items)
    path = [
        (phase, item_id)
        for phase, role in ITEM_ROLES.items()
        for item_id in [None, *(item.id for item in items if item.role == role)]
    ]
    tasks = [
        TaskRow(participant_id=participant.id, position=position, phase=phase, item_id=item_id)
        for position, (phase, item_id) in enumerate(path)
    ]
    session.add_all(tasks)
    session.flush()
    return tasks


def _start(session: Session, task: TaskRow) -> None:
    if task.started_at is None:
        task.started_at = now()
        if task.item_id and task.phase != TRAINING:
            task.draft_id = drafts.add_draft(session).id


def _screen(
    workspace: Workspace, protocol: SimulationProtocol, task: TaskRow, position: Position
) -> Screen:
    if task.item_id is None:
        return Introduction(position, protocol.instructions)
    with workspace.database.read() as session:
        output = runs.output_by_id(session, session.get_one(StudyItemRow, task.item_id).output_id)
        sentences = output.document.sentences
        if task.phase == TRAINING and output.program:
            return Example(position, sentences, output.program)
        fingerprint = str(names.get(session, RunRow, protocol.run).fingerprint)
        bench = Bench(
            workspace,
            session.get_one(DraftRow, task.draft_id),
            sentences,
            output.summary,
            fingerprint,
            kept_arities(session, fingerprint),
            protocol.show_outputs,
            partial(_submit, task.id, sentences, fingerprint),
        )
    return Exercise(position, bench)


def _submit(
    task_id: int, sentences: tuple[str, ...], fingerprint: str, session: Session, program: Program
) -> None:
    task = session.get_one(TaskRow, task_id)
    task.answer, task.finished_at = {"program": format_program(program)}, now()
    jobs.enqueue(session, *execution_of(program, sentences, fingerprint), jobs.BACKGROUND)
