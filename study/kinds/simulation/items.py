"""The documents of a simulation study, drawn from a run whose programs re-execute."""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from db.repositories import names
from db.repositories.runs import Output
from db.tables.runs import RunRow
from db.tables.studies import StudyItemRow
from engine.errors import SumprogError
from engine.modules.execution import execute_stored
from engine.program.serial import program_from_json, program_to_json
from engine.program.tree import Program, without_text
from engine.summarizers.random_program import random_tree
from study.core.builder_item import BuilderItem, modules_content
from study.core.sampling import eligible_outputs
from study.kinds.simulation.protocol import SET_A, SET_B, TEST, TRAINING, SimulationProtocol
from study.workspace.workspace import Workspace

RANDOM_PROGRAMS = 3
_FIX = "Use a run from `sumprog search --candidates 1`, or one that a generator made."


@dataclass(frozen=True, slots=True)
class SimulationItem(BuilderItem):
    """`random_programs` are drawn with the study, and make the floor for this document."""

    program: Program
    random_programs: tuple[Program, ...]

    @staticmethod
    def own_fields(content: Mapping[str, Any]) -> dict[str, Any]:
        floors = tuple(map(program_from_json, content["random_programs"]))
        return {"program": program_from_json(content["program"]), "random_programs": floors}

    @property
    def summary(self) -> tuple[str, ...]:
        return self.program.summary(self.sentences)


def choose_items(workspace: Workspace, protocol: SimulationProtocol) -> list[StudyItemRow]:
    with workspace.database.read() as session:
        run = names.get(session, RunRow, protocol.run)
        outputs = eligible_outputs(session, run, protocol)
        if run.fingerprint is None:
            raise SumprogError(
                f"The run '{run.name}' cannot be simulated: its summaries were not made by "
                f"modules that this workspace keeps, so its steps cannot be executed. {_FIX}"
            )
        modules = modules_content(session, run.fingerprint)
    # Keyed by text, so that a document with two ids cannot be in both training and test.
    usable = list(
        {
            output.document.sentences: (output, output.program)
            for output in outputs
            if output.program and output.program.sourced_trees()
        }.values()
    )
    test_sets = (SET_A, SET_B) if protocol.is_controlled else (TEST,)
    needed = protocol.training_documents + len(test_sets) * protocol.test_documents
    if len(usable) < needed:
        raise SumprogError(
            f"The study needs {needed} documents with programs and can draw on {len(usable)} from "
            f"the run '{run.name}'. Use fewer training or test documents, or give it more."
        )
    _check_re_executes(workspace, run, usable)
    roles = [TRAINING] * protocol.training_documents + [*test_sets] * protocol.test_documents
    shapes = [without_text(tree) for _, program in usable for tree in program.sourced_trees()]
    rng = random.Random(protocol.seed)
    items = []
    for role, (output, whole) in zip(roles, rng.sample(usable, needed), strict=True):
        # For a sentence with no source the model wrote nothing, so there is nothing to guess.
        sentences, program = output.document.sentences, Program(tuple(whole.sourced_trees()))
        floors = [
            Program(tuple(random_tree(shapes, range(len(sentences)), rng) for _ in program.trees))
            for _ in range(0 if role == TRAINING else RANDOM_PROGRAMS)
        ]
        content = modules | {
            "sentences": list(sentences),
            "program": program_to_json(program),
            "without_source": len(whole.trees) - len(program.trees),
            "random_programs": list(map(program_to_json, floors)),
        }
        items.append(
            StudyItemRow(
                output_id=output.id, document=output.document.id, role=role, content=content
            )
        )
    return items


def _check_re_executes(
    workspace: Workspace, run: RunRow, usable: list[tuple[Output, Program]]
) -> None:
    """Someone who rebuilds the model's program must score 100, or the study measures nothing."""
    programs = [(program, output.document.sentences) for output, program in usable]
    executed = execute_stored(programs, workspace.step_store(str(run.fingerprint)))
    differing = sum(
        not again.is_executed or again.summary(output.document.sentences) != output.summary
        for again, (output, _) in zip(executed, usable, strict=True)
    )
    if differing:
        raise SumprogError(
            f"The run '{run.name}' cannot be simulated: {differing} of its {len(usable)} programs "
            "give another summary when they are executed, because its search chose among several "
            f"candidates and execution takes the first. {_FIX}"
        )
