"""Takes an erased person's wording out of the rulings that chose their trees."""

from collections import defaultdict

from sqlalchemy.orm import Session

from db.tables.studies import ParticipantRow
from engine.metrics.structure import outline
from engine.program.serial import program_from_json, program_to_json
from engine.program.tree import Program
from study.core.records import read_records
from study.kinds.annotation.protocol import AnnotationProtocol


def forget(session: Session, person: ParticipantRow) -> None:
    """A ruling takes the wording of someone else who built the same tree, or else goes."""
    protocol = AnnotationProtocol.model_validate(person.study.protocol)
    records = read_records(session, person.study, protocol)
    built: dict[int, dict[int, Program]] = defaultdict(dict)
    for who, task, item in records.responses(with_excluded=True):
        if task.answer and item.id in records.rulings:
            built[item.id][who.id] = program_from_json(task.answer["trees"])
    for item_id, programs in built.items():
        if (own := programs.pop(person.id, None)) is None:
            continue
        ruling, marks = records.rulings[item_id], {}
        ruled = program_from_json([*ruling.marks.values()]).trees
        for at, tree in zip(ruling.marks, ruled, strict=True):
            others = (program.trees[int(at)] for program in programs.values())
            alike = (other for other in others if outline(other) == outline(tree))
            if kept := next(alike, None) if tree == own.trees[int(at)] else tree:
                [marks[at]] = program_to_json(Program((kept,)))
        ruling.marks = marks
