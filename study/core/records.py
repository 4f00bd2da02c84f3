"""All that a study has recorded, read in one transaction for boards, reports and exports."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from sqlalchemy.orm import Session

from db.repositories import names, studies
from db.tables.studies import GradeRow, ParticipantRow, RulingRow, StudyItemRow, StudyRow, TaskRow
from engine.errors import SumprogError
from study.core.clock import Clock
from study.core.protocol import StudyProtocol
from study.workspace.workspace import Workspace

NOT_STARTED, ACTIVE, ABANDONED = "not started", "active", "abandoned"
FINISHED, SCREENED_OUT, EXCLUDED, ERASED = "finished", "screened out", "excluded", "erased"
DECLINED, RELEASED = "declined", "released"
CONSENT, INSTRUCTIONS, TUTORIAL = "consent", "instructions", "tutorial"
CHECK, ATTENTION, COMMENTS = "comprehension", "attention", "comments"

GRADER = "G"
HAD_STARTED = "had_started"
SKIPS_BEFORE_A_FLAG = 3

P = TypeVar("P", bound=StudyProtocol)
P_co = TypeVar("P_co", bound=StudyProtocol, covariant=True)


class Response(NamedTuple):
    """An item that a person has answered or skipped."""

    person: ParticipantRow
    task: TaskRow
    item: StudyItemRow


@dataclass(frozen=True, slots=True)
class Records(Generic[P_co]):
    """`tasks` and `statuses` are keyed by participant id, `items` and `rulings` by item id.

    `grades` include those of excluded graders. `started` has the ids of all who ever consented.
    """

    study: StudyRow
    protocol: P_co
    items: dict[int, StudyItemRow]
    people: list[ParticipantRow]
    tasks: dict[int, list[TaskRow]]
    statuses: dict[int, str]
    rulings: dict[int, RulingRow]
    grades: list[GradeRow]
    started: set[int]
    clock: Clock

    @property
    def participants(self) -> list[ParticipantRow]:
        return [person for person in self.people if not person.is_grader]

    def responses(self, with_excluded: bool = False) -> Iterator[Response]:
        for person in self.participants:
            if with_excluded or person.exclusion is None:
                for task in self.tasks[person.id]:
                    if task.item_id and task.finished_at:
                        yield Response(person, task, self.items[task.item_id])

    def answers_in(self, person: ParticipantRow, phase: str) -> list[dict[str, Any]]:
        return [
            task.answer for task in self.tasks[person.id] if task.phase == phase and task.answer
        ]

    def attention_failures(self, person: ParticipantRow) -> int:
        return sum(not answer["passed"] for answer in self.answers_in(person, ATTENTION))

    def skipping_flag(self, person: ParticipantRow) -> str | None:
        """Say so if a person has skipped more than they answered, and not just at the start."""
        items = [task for task in self.tasks[person.id] if task.item_id]
        skips = sum(task.skip_reason is not None for task in items)
        answers = sum(task.answer is not None for task in items)
        if skips <= answers or (skips < SKIPS_BEFORE_A_FLAG and person.outcome != FINISHED):
            return None
        return "skipped most items" if answers else "answered nothing"


def read_records(session: Session, study: StudyRow, protocol: StudyProtocol) -> Records[Any]:
    people = studies.participants_of(session, study.id)
    tasks: dict[int, list[TaskRow]] = {person.id: [] for person in people}
    for task in studies.tasks_in(session, study.id):
        # On PostgreSQL someone may join between the two queries.
        tasks.get(task.participant_id, []).append(task)
    return Records(
        study,
        protocol,
        {item.id: item for item in studies.items_of(session, study.id)},
        people,
        tasks,
        statuses_of(session, study.id, people, protocol),
        studies.rulings_in(session, study.id),
        studies.grades_in(session, study.id),
        _started(session, study, people),
        Clock.of(session, study.id),
    )


def _started(session: Session, study: StudyRow, people: list[ParticipantRow]) -> set[int]:
    """Erasure takes the time of consent away, so its line in the log says if there was one.

    An older line does not say. It counts if anyone had consented by then.
    """
    erased = {person.id for person in people if person.outcome == ERASED and not person.is_grader}
    unused = {
        event.participant_id
        for event in (studies.events_of(session, list(erased)) if erased else [])
        if not event.detail.get(HAD_STARTED, study.frozen_at and study.frozen_at < event.created_at)
    }
    return {person.id for person in people if person.consented_at} | (erased - unused)


def label_of(person: ParticipantRow) -> str:
    letter = GRADER if person.is_grader else "M" if person.study.taken_by else "P"
    return f"{letter}{person.number}"


def statuses_of(
    session: Session, study_id: int, people: list[ParticipantRow], protocol: StudyProtocol
) -> dict[int, str]:
    building = studies.last_builder_actions(session, study_id)
    since = Clock.of(session, study_id).idle_since(protocol)

    def status(person: ParticipantRow) -> str:
        if person.exclusion is not None:
            return EXCLUDED
        if person.outcome:
            return person.outcome
        if person.active_at is None:
            return NOT_STARTED
        last = max(person.active_at, building.get(person.id, person.active_at))
        return ACTIVE if person.is_grader or last > since else ABANDONED

    return {person.id: status(person) for person in people}


def records_as(workspace: Workspace, study: str, protocol: type[P]) -> Records[P]:
    """Read a study that must be of this protocol's kind."""
    kind = protocol.model_fields["kind"].default
    with workspace.database.read() as session:
        row = names.get(session, StudyRow, study)
        if row.kind != kind:
            raise SumprogError(f"'{study}' is a {row.kind} study, and this needs a {kind} study.")
        return read_records(session, row, protocol.model_validate(row.protocol))
