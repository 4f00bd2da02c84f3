"""What a model that takes a simulation needs: its programs executed, and set beside people's."""

from collections.abc import Iterator
from functools import cache, partial

from db.repositories.steps import kept_module_set
from engine.metrics.structure import LABELS, score_structure
from engine.modules.execution import execute, execute_stored
from engine.program.notation import parse_program
from study.core.comparison import Measure
from study.core.kind import ForModels
from study.core.records import Records
from study.kinds.simulation.answers import read_answers
from study.kinds.simulation.protocol import AFTER, BEFORE, SimulationProtocol
from study.runs.requests import announce_steps
from study.workspace.workspace import Workspace


def _measures(records: Records[SimulationProtocol]) -> Iterator[Measure]:
    """After training, only those who were shown the same thing are compared."""

    @cache
    def scores(ours: str, theirs: str) -> dict[str, float]:
        return score_structure(parse_program(ours), parse_program(theirs))

    def alike(metric: str, ours: str, theirs: str) -> float:
        return scores(ours, theirs)[metric] / 100

    for phase in (BEFORE, AFTER):
        answers = [
            ((item.document, arm if phase == AFTER else None), task.answer["program"])
            for person, task, item in records.responses()
            for arm in [records.protocol.condition(person.place or 0).arm]
            if task.answer and task.phase == phase
        ]
        for metric, label in LABELS.items():
            yield Measure(f"{label}, {phase} training", answers, partial(alike, metric))


def _execute(workspace: Workspace, records: Records[SimulationProtocol]) -> None:
    """The worker would, but it runs only with the app."""
    if not (answers := read_answers(workspace, records)):
        return
    wanted = {
        (program.without_text(), answer.model.sentences): None
        for answer in answers
        for program in (answer.program, *answer.model.random_programs)
    }
    fingerprint = answers[0].model.fingerprint
    stored = execute_stored([*wanted], workspace.step_store(fingerprint))
    if steps := sum(step.text is None for program in stored for step in program.steps()):
        with workspace.database.read() as session:
            modules = kept_module_set(session, fingerprint)
        announce_steps(modules, "at most", steps, "They execute the programs.")
        execute([*wanted], workspace.executor(fingerprint))


FOR_MODELS = ForModels(_measures, _execute, lambda protocol: protocol.training_documents)
