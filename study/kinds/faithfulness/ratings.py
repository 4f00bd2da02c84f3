"""Each sampled step with its ratings, and what they come to once disagreements are settled."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from db.tables.studies import StudyItemRow
from study.core.records import Records, Response, label_of
from study.kinds.faithfulness.protocol import NON_FACTUAL, FaithfulnessProtocol
from study.runs.exporting import Record
from study.workspace.workspace import Workspace

Marks = dict[str, bool]


@dataclass(frozen=True, slots=True)
class RatedStep:
    """`labels` are the operations that were offered, and `non_factual`. `ratings` are by rater."""

    item_id: int
    run: str
    document: str
    module: str
    inputs: tuple[str, ...]
    output: str
    labels: tuple[str, ...]
    ruling: Marks | None
    note: str
    ratings: dict[str, Marks] = field(default_factory=dict)

    @property
    def disputed(self) -> list[str]:
        return [label for label in self.labels if len(self.votes(label)) > 1]

    @property
    def contested(self) -> list[str]:
        """A ruling stands, and can be changed, even once those who differed are excluded."""
        marks = {*self.disputed, *(self.ruling or ())} if self.ratings else set()
        return [label for label in self.labels if label in marks]

    @property
    def is_unsettled(self) -> bool:
        return any(self.settled(label) is None for label in self.disputed)

    @property
    def has_outlived_ruling(self) -> bool:
        """Whether a ruling is a mark that nobody who still counts gave."""
        return any(mark not in self.votes(label) for label, mark in (self.ruling or {}).items())

    def votes(self, label: str) -> set[bool]:
        return {marks[label] for marks in self.ratings.values()}

    def settled(self, label: str) -> bool | None:
        """Return the ruling on a rated step's mark, or else what all its raters marked."""
        votes = self.votes(label)
        if votes and self.ruling and label in self.ruling:
            return self.ruling[label]
        return votes.pop() if len(votes) == 1 else None


def rated_steps(records: Records[FaithfulnessProtocol]) -> list[RatedStep]:
    """Return every sampled step, with the ratings of those who are not excluded."""
    steps = {}
    for item in records.items.values():
        step, ruling = item.content, records.rulings.get(item.id)
        steps[item.id] = RatedStep(
            item.id,
            step["run"],
            item.document,
            step["module"],
            tuple(step["inputs"]),
            step["output"],
            (*step["operations"], NON_FACTUAL),
            ruling.marks if ruling else None,
            ruling.note if ruling else "",
        )
    for person, task, item in records.responses():
        if task.answer:
            steps[item.id].ratings[label_of(person)] = _marks(item, task.answer)
    return list(steps.values())


def labels_in(steps: list[RatedStep]) -> list[str]:
    return max((list(step.labels) for step in steps), key=len, default=[])


def label_title(label: str) -> str:
    return "Non-factual" if label == NON_FACTUAL else label.capitalize()


def columns(records: Records[FaithfulnessProtocol]) -> list[str]:
    labels = labels_in(rated_steps(records))
    rulings = [f"ruling_{name}" for name in (*labels, "note")]
    return ["step", "run", "module", "inputs", "output", *labels, *rulings]


def export(
    workspace: Workspace, records: Records[FaithfulnessProtocol]
) -> Iterator[tuple[Response, Record]]:
    """Yield each rating and skip. A mark that was not offered, or not given, is null."""
    labels = labels_in(rated_steps(records))
    numbers = {item_id: number for number, item_id in enumerate(records.items, 1)}
    for response in records.responses(with_excluded=True):
        _, task, item = response
        marks = _marks(item, task.answer) if task.answer else {}
        ruling = records.rulings.get(item.id)
        yield (
            response,
            {"step": numbers[item.id]}
            | {name: item.content[name] for name in ("run", "module", "inputs", "output")}
            | {label: marks.get(label) for label in labels}
            | {f"ruling_{label}": ruling and ruling.marks.get(label) for label in labels}
            | {"ruling_note": ruling and ruling.note},
        )


def _marks(item: StudyItemRow, answer: Mapping[str, Any]) -> Marks:
    operations = {name: name in answer["operations"] for name in item.content["operations"]}
    return operations | {NON_FACTUAL: answer["facts"] == NON_FACTUAL}
