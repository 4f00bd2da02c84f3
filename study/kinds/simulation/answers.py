"""Submitted programs, executed from the step store and scored against the model's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from engine.modules.execution import execute_stored
from engine.program.notation import format_program, parse_program
from engine.program.tree import Program
from study.core.records import Records, Response, label_of
from study.kinds.simulation.items import SimulationItem
from study.kinds.simulation.protocol import SimulationProtocol
from study.kinds.simulation.scoring import METRICS, score_program
from study.runs.exporting import Record
from study.workspace.workspace import Workspace

Scores = dict[str, float]


@dataclass(frozen=True, slots=True)
class Answer:
    """`scores` is None while the program is pending, that is, not yet executed."""

    task_id: int
    participant: str
    phase: str
    document: str
    model: SimulationItem
    program: Program
    scores: Scores | None


def read_answers(
    workspace: Workspace, records: Records[SimulationProtocol], with_excluded: bool = False
) -> list[Answer]:
    given = [response for response in records.responses(with_excluded) if response.task.answer]
    work = [
        (parse_program((task.answer or {})["program"]), SimulationItem.of(item))
        for _, task, item in given
    ]
    return [
        Answer(task.id, label_of(person), task.phase, item.document, model, *done)
        for (person, task, item), (_, model), done in zip(
            given, work, executed_and_scored(workspace, work), strict=True
        )
    ]


def executed_and_scored(
    workspace: Workspace, work: Sequence[tuple[Program, SimulationItem]]
) -> list[tuple[Program, Scores | None]]:
    if not work:
        return []
    store = workspace.step_store(work[0][1].fingerprint)
    executed = execute_stored([(program, model.sentences) for program, model in work], store)
    return [
        (ours, score_program(ours, model.program, model.sentences) if ours.is_executed else None)
        for ours, (_, model) in zip(executed, work, strict=True)
    ]


def columns(records: Records[SimulationProtocol]) -> list[str]:
    programs = ["program", "model_program", "summary", "model_summary"]
    return ["arm", "phase", "set", *programs, "pending", *METRICS]


def export(
    workspace: Workspace, records: Records[SimulationProtocol]
) -> Iterator[tuple[Response, Record]]:
    """Yield each answer and skip, and each training example that someone skipped or remarked on."""
    answers = {
        answer.task_id: answer for answer in read_answers(workspace, records, with_excluded=True)
    }
    for response in records.responses(with_excluded=True):
        person, task, item = response
        if not (task.draft_id or task.skip_reason or task.comment):
            continue
        answer, model = answers.get(task.id), SimulationItem.of(item)
        scores = answer.scores if answer else None
        yield (
            response,
            {
                "arm": records.protocol.condition(person.place or 0).arm,
                "phase": task.phase,
                "set": item.role,
                "program": answer and format_program(answer.program),
                "model_program": format_program(model.program),
                "summary": list(answer.program.summary(model.sentences))
                if answer and scores
                else None,
                "model_summary": list(model.summary),
                "pending": answer is not None and scores is None,
                **{metric: scores and scores[metric] for metric in METRICS},
            },
        )
