"""The CPU time of each kind's report, in all formats, with some people and ten times as many.

The studies are the demo's, with seeded answers written straight into the tables. With "the same"
items everyone answers on every document. With "more", each four people have copies of their own.

Run: python -m benchmarks.report_scale [--people 40]
"""

import gc
import random
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import typer

from db.repositories import names, studies
from db.tables.base import now
from db.tables.studies import GradeRow, StudyItemRow, StudyRow, TaskRow
from engine.metrics.tables import Table
from engine.modules.interface import Candidate, Request
from engine.program.notation import format_program
from engine.program.serial import program_to_json
from engine.program.tree import Leaf, Program, Step, inputs_of
from study.core.records import FINISHED
from study.core.reporting.formats import FORMATS
from study.demo.content import load_demo
from study.demo.studies import STUDIES
from study.kinds.qa.answers import read_answers
from study.kinds.simulation.protocol import AFTER, BEFORE, TRAINING
from study.service.kinds import records_of
from study.service.lifecycle import create_study
from study.service.participants import add_people
from study.service.study_report import build_report
from study.workspace.workspace import Workspace

PEOPLE_A_COPY = 4
TRIES = 2
LARGER = {"simulation": {"test_documents": 8}, "annotation": {"test_documents": 8}}

Content = dict[str, Any]


def random_program(item: Content, trees: int, chance: random.Random) -> Program:
    """A step's text is its first input, since no model runs here."""

    def tree() -> Step:
        module, arity = chance.choice(list(item["arities"].items()))
        chosen = chance.sample(range(len(item["sentences"])), arity)
        return Step(module, tuple(map(Leaf, chosen)), item["sentences"][chosen[0]])

    return Program(tuple(tree() for _ in range(trees)))


def answerer(workspace: Workspace, kind: str) -> Callable[[Content], Content]:
    chance = random.Random(0)

    def answer(item: Content) -> Content:
        if kind == "faithfulness":
            facts = chance.choice(["factual", "non_factual"])
            return {"operations": chance.sample(item["operations"], 1), "facts": facts}
        if kind == "qa":
            asked = enumerate(item["questions"], 1)
            return {f"q{n}": chance.choice([q["answer"], str(chance.random())]) for n, q in asked}
        if kind == "annotation":
            return {"trees": program_to_json(random_program(item, len(item["targets"]), chance))}
        program = random_program(item, len(item["program"]), chance)
        workspace.step_store(item["fingerprint"]).put(
            {
                Request(step.module, inputs_of(step, item["sentences"])): (Candidate(step.text),)
                for step in program.steps()
                if step.text
            }
        )
        return {"program": format_program(program)}

    return answer


def fill(workspace: Workspace, protocol: Content, count: int, more_items: bool) -> str:
    kind = protocol["kind"]
    settings = {"name": f"{kind}-{count}-{more_items}", "participants": 0, "people_per_item": count}
    name = create_study(workspace, protocol | LARGER.get(kind, {}) | settings)
    with workspace.database.write() as session:
        study = names.get(session, StudyRow, name)
        people = add_people(session, study, count, consented_at=now(), outcome=FINISHED, place=0)
        copies = [[item for item in studies.items_of(session, study.id) if item.role != TRAINING]]
        for number in range(1, count // PEOPLE_A_COPY if more_items else 1):
            copies.append([_copy(item, number) for item in copies[0]])
            session.add_all(copies[-1])
    answer, chance, tasks = answerer(workspace, kind), random.Random(0), []
    for at, person in enumerate(people):
        items = copies[at % len(copies)]
        if kind == "qa":  # Nobody sees a document twice.
            items = list({i.document: i for i in chance.sample(items, len(items))}.values())
        phases = (BEFORE, AFTER) if kind == "simulation" else (kind,)
        for position, (phase, item) in enumerate((p, item) for p in phases for item in items):
            task = TaskRow(
                participant_id=person.id, position=position, phase=phase, item_id=item.id
            )
            task.number, task.count, task.answer = 1, 1, answer(item.content)
            task.started_at = task.finished_at = now()
            tasks.append(task)
    with workspace.database.write() as session:
        session.add_all(tasks)
    if kind == "qa":
        _grade(workspace, name, count // PEOPLE_A_COPY, chance)
    return name


def _copy(item: StudyItemRow, number: int) -> StudyItemRow:
    same = {name: getattr(item, name) for name in ("study_id", "output_id", "role", "content")}
    return StudyItemRow(document=f"{item.document}-{number}", **same)


def _grade(workspace: Workspace, name: str, count: int, chance: random.Random) -> None:
    """Two of `count` graders grade each answer."""
    answers = read_answers(records_of(workspace, name))
    with workspace.database.write() as session:
        graders = add_people(session, names.get(session, StudyRow, name), count, is_grader=True)
        session.add_all(
            GradeRow(grader_id=grader.id, key=key, score=chance.choice([0, 0.5, 1]))
            for key in dict.fromkeys(answer.key for answer in answers if answer.score is None)
            for grader in chance.sample(graders, 2)
        )


def measure(workspace: Workspace, name: str) -> tuple[float, int]:
    """Return the least CPU seconds of a few tries, and the rows of all the report's tables."""
    times = []
    for _ in range(TRIES):
        gc.collect()
        start = time.process_time()
        report = build_report(workspace, name)
        for write in FORMATS.values():
            write(report)
        times.append(time.process_time() - start)
    return min(times), sum(len(part.table.rows) for part in report.sections)


def main(people: int = 40, kind: str = "") -> None:
    rows = []
    with TemporaryDirectory() as folder, Workspace(Path(folder, "workspace.db")) as workspace:
        load_demo(workspace)
        for protocol in (protocol for protocol in STUDIES if kind in ("", protocol["kind"])):
            # Everyone in a simulation sees the same items.
            for more_items in (False, True)[: 1 + (protocol["kind"] != "simulation")]:
                few, many = (
                    fill(workspace, protocol, n, more_items) for n in (people, 10 * people)
                )
                (small, short), (large, long) = measure(workspace, few), measure(workspace, many)
                figures = (
                    f"{small:.2f}",
                    f"{large:.2f}",
                    f"{large / small:.1f}",
                    f"{short} / {long}",
                )
                rows.append([str(protocol["kind"]), "more" if more_items else "the same", *figures])
    header = ["Kind", "Items", f"{people} people, s", f"{10 * people} people, s", "Ratio", "Rows"]
    print(Table(header, rows).text())


if __name__ == "__main__":
    typer.run(main)
