"""Each answer to a question, with its grades."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean

from study.core.records import Records, Response, label_of
from study.kinds.qa.protocol import QaProtocol
from study.kinds.qa.tasks import CANNOT_TELL
from study.runs.exporting import Record
from study.workspace.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Answer:
    """`key` is the same for equal answers to one question, whoever gave them from whichever system.

    `grades` are by grader. Those of excluded graders are in `excluded_grades`, and in no score.
    """

    response: Response
    question: str
    expected: str
    given: str
    key: str
    grades: dict[str, float]
    excluded_grades: dict[str, float]

    @property
    def automatic(self) -> float | None:
        """Two kinds of answer need no grader: none at all, and the expected one."""
        if _plain(self.given) == _plain(self.expected):
            return 1.0
        return 0.0 if _plain(self.given) == _plain(CANNOT_TELL) else None

    @property
    def score(self) -> float | None:
        """Return the mean grade, or None while the answer waits for its first."""
        return fmean(self.grades.values()) if self.grades else self.automatic


def read_answers(records: Records[QaProtocol], with_excluded: bool = False) -> list[Answer]:
    people = {person.id: person for person in records.people}
    kept: dict[str, dict[str, float]] = defaultdict(dict)
    excluded: dict[str, dict[str, float]] = defaultdict(dict)
    for grade in records.grades:
        grader = people[grade.grader_id]
        (excluded if grader.exclusion else kept)[grade.key][label_of(grader)] = grade.score
    answers = []
    for response in records.responses(with_excluded):
        _, task, item = response
        for number, asked in enumerate(item.content["questions"] if task.answer else [], 1):
            given = (task.answer or {})[f"q{number}"]
            named = json.dumps([item.document, number, _plain(given)])
            key = hashlib.sha256(named.encode()).hexdigest()[:24]
            texts = asked["question"], asked["answer"], given
            answers.append(Answer(response, *texts, key, kept[key], excluded[key]))
    return answers


def columns(records: Records[QaProtocol]) -> list[str]:
    graders = {grade.grader_id for grade in records.grades}
    grades = [f"grade_{label_of(person)}" for person in records.people if person.id in graders]
    answer = ["question", "expected", "answer", "score", "pending"]
    return ["system", "condition", "summary", *answer, *grades, "excluded_graders"]


def export(workspace: Workspace, records: Records[QaProtocol]) -> Iterator[tuple[Response, Record]]:
    """Yield each answer to a question, and each skip. `seconds` is for the whole item."""
    by_task = defaultdict(list)
    for answer in read_answers(records, with_excluded=True):
        grades = answer.grades | answer.excluded_grades
        by_task[answer.response.task.id].append(
            {"question": answer.question, "expected": answer.expected, "answer": answer.given}
            | {"score": answer.score, "pending": answer.score is None}
            | {f"grade_{grader}": grade for grader, grade in grades.items()}
            | {"excluded_graders": list(answer.excluded_grades)}
        )
    for response in records.responses(with_excluded=True):
        shown = {name: response.item.content[name] for name in ("system", "condition", "summary")}
        for fields in by_task[response.task.id] or [{}]:
            yield response, shown | fields


def _plain(text: str) -> str:
    """Other punctuation stays, since it can change a meaning: 1.5 is not 15."""
    return " ".join(text.casefold().split()).rstrip(".")
