"""Each summary with the programs that people built for it, and the one that they come to."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from engine.metrics.structure import outline
from engine.program.notation import format_program
from engine.program.serial import program_from_json
from engine.program.tree import Program, Root, leaves
from study.core.records import Records, Response, label_of
from study.kinds.annotation.items import AnnotationItem
from study.kinds.annotation.protocol import AnnotationProtocol
from study.runs.exporting import Record, program_fields
from study.workspace.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Annotated:
    """`programs` are by person, and `ruling` has a researcher's tree by zero-based sentence."""

    item_id: int
    document: str
    item: AnnotationItem
    ruling: dict[int, Root]
    note: str
    programs: dict[str, Program] = field(default_factory=dict)

    def versions(self, sentence: int) -> list[list[str]]:
        """Group the people by their tree. Trees that differ only in wording are the same."""
        groups = defaultdict(list)
        for person, program in self.programs.items():
            groups[outline(program.trees[sentence])].append(person)
        return list(groups.values())

    @property
    def disputed(self) -> list[int]:
        return [at for at in range(len(self.item.targets)) if len(self.versions(at)) > 1]

    @property
    def contested(self) -> list[int]:
        """A ruling stands, and can be changed, even once those who differed are excluded."""
        return sorted({*self.disputed, *self.ruling}) if self.programs else []

    @property
    def outlived(self) -> list[int]:
        """Return the sentences whose ruling is a tree that nobody who still counts built."""
        return [
            at
            for at, tree in self.ruling.items()
            if outline(tree) not in {outline(own.trees[at]) for own in self.programs.values()}
        ]

    @property
    def unsettled(self) -> list[int]:
        return [at for at in self.disputed if at not in self.ruling]

    @property
    def gold(self) -> Program | None:
        """Each sentence's ruling, or else the tree that all built, in the first one's wording."""
        if not self.programs or self.unsettled:
            return None
        first = next(iter(self.programs.values()))
        return Program(tuple(self.ruling.get(at, tree) for at, tree in enumerate(first.trees)))


def read_annotated(records: Records[AnnotationProtocol]) -> list[Annotated]:
    """Return every item, with the programs of those who are not excluded."""
    found = {}
    for row in records.items.values():
        ruling = records.rulings.get(row.id)
        marks, note = (ruling.marks, ruling.note) if ruling else ({}, "")
        trees = dict(zip(map(int, marks), program_from_json([*marks.values()]).trees, strict=True))
        found[row.id] = Annotated(row.id, row.document, AnnotationItem.of(row), trees, note)
    for person, task, row in records.responses():
        if task.answer:
            found[row.id].programs[label_of(person)] = program_from_json(task.answer["trees"])
    return list(found.values())


def columns(records: Records[AnnotationProtocol]) -> list[str]:
    return ["target", "program", "steps", "sources", "started_from", "gold_program", "ruling_note"]


def export(
    workspace: Workspace, records: Records[AnnotationProtocol]
) -> Iterator[tuple[Response, Record]]:
    by_item = {annotated.item_id: annotated for annotated in read_annotated(records)}
    for response in records.responses(with_excluded=True):
        annotated, answer = by_item[response.item.id], response.task.answer
        item, gold = annotated.item, annotated.gold
        program = program_from_json(answer["trees"]) if answer else None
        yield (
            response,
            {
                "target": list(item.targets),
                **program_fields(program, item.sentences),
                "sources": program and [_sources(tree) for tree in program.trees],
                "started_from": item.start and format_program(item.start),
                "gold_program": gold and format_program(gold),
                "ruling_note": annotated.note or None,
            },
        )


def _sources(tree: Root) -> list[int]:
    return sorted({index + 1 for index in leaves(tree)})
