"""Submitted programs, executed from the step store and scored against the model's summary."""

from collections.abc import Iterator
from dataclasses import dataclass

from db.repositories import names, runs, studies
from db.repositories.runs import Output
from db.tables.runs import RunRow
from db.tables.studies import StudyRow, TaskRow
from engine.metrics.rouge import METRICS, score_summary
from engine.program.execution import execute_stored
from engine.program.notation import format_program, parse_program
from engine.program.tree import Program
from study.participants import label_of
from study.simulation.protocol import protocol_of
from study.workspace.exporting import Record
from study.workspace.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Answer:
    """`summary` and `scores` are None while the program is pending, that is, not yet executed."""

    participant: str
    phase: str
    model: Output
    program: Program
    summary: tuple[str, ...] | None
    scores: dict[str, float] | None
    seconds: float


def read_answers(workspace: Workspace, study: str) -> list[Answer]:
    with workspace.database.read() as session:
        row = names.get(session, StudyRow, study)
        fingerprint = str(names.get(session, RunRow, protocol_of(row).run).fingerprint)
        items = studies.items_of(session, row.id)
        outputs = {item.id: runs.output_by_id(session, item.output_id) for item in items}
        submitted = [
            (label_of(participant), task, outputs[task.item_id], task.answer["program"])
            for participant in studies.participants_of(session, row.id)
            for task in studies.tasks_of(session, participant.id)
            if task.answer and task.item_id
        ]
    programs = execute_stored(
        [(parse_program(text), model.document.sentences) for _, _, model, text in submitted],
        workspace.step_store(fingerprint),
    )
    return [
        _answer(label, task, model, program)
        for (label, task, model, _), program in zip(submitted, programs, strict=True)
    ]


def export_study(workspace: Workspace, study: str) -> Iterator[Record]:
    """Yield a record for each submitted program."""
    for answer in read_answers(workspace, study):
        yield {
            "participant": answer.participant,
            "phase": answer.phase,
            "id": answer.model.document.id,
            "program": format_program(answer.program),
            "model_program": answer.model.program and format_program(answer.model.program),
            "summary": answer.summary and list(answer.summary),
            "model_summary": list(answer.model.summary),
            "pending": answer.scores is None,
            **{metric: answer.scores and answer.scores[metric] for metric in METRICS},
            "seconds": answer.seconds,
        }


def _answer(label: str, task: TaskRow, model: Output, program: Program) -> Answer:
    summary = program.summary(model.document.sentences) if program.is_executed else None
    scores = None if summary is None else score_summary(summary, model.summary)
    took = task.finished_at - task.started_at if task.finished_at and task.started_at else None
    seconds = round(took.total_seconds(), 1) if took else 0.0
    return Answer(label, task.phase, model, program, summary, scores, seconds)
