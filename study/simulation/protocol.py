"""The simulation study's protocol, and making a study from it."""

import random
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field

from db.repositories import names, runs
from db.repositories.runs import Output
from db.tables.runs import RunRow
from db.tables.studies import StudyItemRow, StudyRow
from engine.errors import SumprogError
from engine.program.execution import execute_stored
from engine.validation import Settings
from study.participants import new_participants
from study.workspace.workspace import Workspace

INSTRUCTIONS = """\
A computer model wrote short summaries of news articles. It made each summary sentence from one or \
more sentences of the article, in a few small steps.

Your job is to guess those steps. First you guess on some articles with no help. Then you see how \
the model really did it on other articles. Last, you guess again on the first ones.

Everything is saved as you go. You can stop at any time and come back by the same link."""


class SimulationProtocol(Settings):
    """The defaults are the paper's design."""

    name: str
    kind: Literal["simulation"] = "simulation"
    run: str
    training_documents: int = Field(default=10, ge=1)
    test_documents: int = Field(default=31, ge=1)
    participants: int = Field(default=3, ge=0, le=1000)
    show_outputs: bool = False
    instructions: str = INSTRUCTIONS
    seed: int = Field(default=0, ge=0)


def create_study(
    workspace: Workspace, protocol: Mapping[str, Any], source: str = "The study"
) -> str:
    """Create a study from the values that its TOML file would hold, and return its name."""
    checked = SimulationProtocol.checked(protocol, source)
    chosen = _choose_outputs(workspace, checked)
    with workspace.database.write() as session:
        row = StudyRow(name=checked.name, kind=checked.kind, protocol=checked.model_dump())
        names.add(session, row)
        for position, output in enumerate(chosen):
            role = "training" if position < checked.training_documents else "test"
            session.add(StudyItemRow(study_id=row.id, output_id=output.id, role=role))
        session.add_all(new_participants(row.id, 0, checked.participants))
    return checked.name


def list_studies(workspace: Workspace) -> list[SimulationProtocol]:
    with workspace.database.read() as session:
        return [protocol_of(row) for row in names.every(session, StudyRow)]


def protocol_of(row: StudyRow) -> SimulationProtocol:
    return SimulationProtocol.model_validate(row.protocol)


def _choose_outputs(workspace: Workspace, protocol: SimulationProtocol) -> list[Output]:
    with workspace.database.read() as session:
        run = names.get(session, RunRow, protocol.run)
        outputs = list(runs.outputs(session, run.id))
    needed = protocol.training_documents + protocol.test_documents
    if len(outputs) < needed:
        raise SumprogError(
            f"The study needs {needed} documents and the run '{run.name}' has {len(outputs)}. "
            "Use fewer training or test documents, or search more of the corpus."
        )
    _check_re_executes(workspace, run, outputs)
    return random.Random(protocol.seed).sample(outputs, needed)


def _check_re_executes(workspace: Workspace, run: RunRow, outputs: list[Output]) -> None:
    """Someone who rebuilds the model's program must score 100, or the study measures nothing."""
    fix = "Use a run from `sumprog search --candidates 1`."
    programs = [(one.program, one.document.sentences) for one in outputs if one.program]
    if run.fingerprint is None or len(programs) < len(outputs):
        raise SumprogError(
            f"The run '{run.name}' cannot be simulated: its summaries were made elsewhere, "
            f"so its steps cannot be executed here. {fix}"
        )
    executed = execute_stored(programs, workspace.step_store(run.fingerprint))
    differing = sum(
        not again.is_executed or again.summary(one.document.sentences) != one.summary
        for again, one in zip(executed, outputs, strict=True)
    )
    if differing:
        raise SumprogError(
            f"The run '{run.name}' cannot be simulated: {differing} of its {len(outputs)} programs "
            "give another summary when they are executed, because its search chose among several "
            f"candidates and execution takes the first. {fix}"
        )
