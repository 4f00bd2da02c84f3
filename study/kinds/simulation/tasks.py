"""A simulation's path: test documents, training examples, then test documents again."""

import random
from collections.abc import Sequence
from functools import partial

from sqlalchemy.orm import Session

from db.repositories import jobs, studies
from db.tables.base import now
from db.tables.studies import ParticipantRow, TaskRow
from engine.program.tree import Program
from engine.wording import counted
from study.builder.builder import Builder
from study.core import practice
from study.core.assignment import Stop, free_place
from study.core.records import TUTORIAL
from study.core.screens import BACK, Example, Exercise, Form, Task
from study.jobs.model_jobs import execution_of
from study.kinds.simulation.items import SimulationItem
from study.kinds.simulation.protocol import AFTER, BEFORE, PROGRAMS, TRAINING, SimulationProtocol
from study.workspace.workspace import Workspace

PHASES = {BEFORE: "Before training", TRAINING: "Training", AFTER: "After training"}


def next_stop(
    session: Session, person: ParticipantRow, protocol: SimulationProtocol, tasks: Sequence[TaskRow]
) -> Stop | None:
    """Each phase is an introduction and then its items, in this person's own order."""
    place = free_place(session, person.study_id, protocol) if person.place is None else person.place
    if place is None:
        return None
    condition = protocol.condition(place)
    items = studies.item_outlines(session, person.study_id)
    random.Random(f"{protocol.seed}:{person.number}").shuffle(items)
    total = protocol.training_documents + 2 * protocol.test_documents
    path = []
    for phase, role in [(BEFORE, condition.before), (TRAINING, TRAINING), (AFTER, condition.after)]:
        ids = [item.id for item in items if item.role == role]
        for number, item_id in enumerate([None, *ids]):
            builds = item_id is not None and phase != TRAINING
            path.append(Stop(phase, item_id, number, len(ids), total, place, builds))
    reached = sum(task.phase in PHASES for task in tasks)
    return path[reached] if reached < len(path) else None


def arm_of(protocol: SimulationProtocol, person: ParticipantRow) -> str | None:
    if person.place is None or not protocol.is_controlled:
        return None
    return protocol.condition(person.place).arm


def screen(
    workspace: Workspace, person: ParticipantRow, protocol: SimulationProtocol, task: TaskRow
) -> Task:
    if task.phase == TUTORIAL:
        return practice.screen(workspace, task)
    sees_programs = protocol.condition(person.place or 0).arm == PROGRAMS
    if task.item is None:
        return _introduction(protocol, task, sees_programs)
    item = SimulationItem.of(task.item)
    title = f"{PHASES[task.phase]} · {task.number} of {task.count}"
    if task.draft is None:
        program, back = item.program if sees_programs else None, (BACK,) * (task.number > 1)
        return Example(title, item.sentences, item.summary, program, commands=back)
    builder = Builder(
        workspace,
        task.draft,
        item.sentences,
        item.summary,
        item.fingerprint,
        item.arities,
        protocol.show_outputs,
        partial(_submit, task.id),
    )
    return Exercise(title, builder)


def _introduction(protocol: SimulationProtocol, task: TaskRow, sees_programs: bool) -> Form:
    articles = counted(task.count, "article")
    if task.phase == BEFORE:
        return Form(
            "Part 1 of 3: guess the steps",
            f"You will see {articles} with the model's summary. For each summary sentence, build "
            "the steps that you think the model took. You cannot change an answer once you have "
            "submitted it.",
        )
    if task.phase == TRAINING:
        shown = (
            "the model's summary and the steps that it took. Read each picture from top to bottom"
            if sees_programs
            else "the model's summary. Compare each summary with its article"
        )
        return Form(
            "Part 2 of 3: study the model",
            f"You will see {articles} with {shown}, and look for habits: which sentences the "
            "model picks, and what it does to them.",
        )
    which = f"{articles} that you have not seen" if protocol.is_controlled else "part 1's articles"
    return Form(
        "Part 3 of 3: guess again",
        f"Use what you have learned to guess the model's steps for {which}. Your earlier answers "
        "are not shown.",
        commands=(BACK,),
    )


def _submit(task_id: int, session: Session, program: Program) -> None:
    if (task := practice.store_program(session, task_id, program)) and task.item:
        task.finished_at, item = now(), SimulationItem.of(task.item)
        # The floors wait until now, so that a study that nobody takes needs no model.
        programs = program, *item.random_programs
        work = (execution_of(each, item.sentences, item.fingerprint) for each in programs)
        jobs.enqueue_in_background(session, work)
