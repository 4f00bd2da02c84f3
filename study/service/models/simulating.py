"""Has a model take a study. Called again, it goes on from where each participant stands."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from db.repositories import studies
from db.tables.studies import ParticipantRow
from engine.modules.backends.endpoint import Endpoint, RequestFailed, requests_at_once, side_by_side
from study.core.records import Records, label_of
from study.runs.requests import announce
from study.service.kinds import KINDS, records_of
from study.service.models.copies import ModelSettings, copy_for
from study.service.models.participant import ModelParticipant
from study.service.participants import add_people
from study.workspace.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Simulated:
    """`study` is the model's copy. By participant: the last screen's title, or what stopped it."""

    study: str
    endings: dict[str, str]
    failures: dict[str, str]


def simulate(
    workspace: Workspace,
    study: str,
    settings: ModelSettings,
    participants: int = 1,
    on_answer: Callable[[], object] = lambda: None,
) -> Simulated:
    """`participants` is how many the copy has in all, with those of earlier calls."""
    endpoint = Endpoint(settings.endpoint, settings.model)
    requests_at_once()  # A wrong setting is refused before anything is stored.
    with workspace.database.write() as session:
        copy = copy_for(session, study, settings)
        present = sum(not each.is_grader for each in studies.participants_of(session, copy.id))
        add_people(session, copy, max(participants - present, 0))
    records, result = records_of(workspace, copy.name), Simulated(copy.name, {}, {})
    screens = sum(_screens_left(workspace, records, person) for person in records.participants)
    why = "A reply that cannot be read, or a failed check, takes one more."
    announce("at most", screens, settings.endpoint, why)

    def take_part(person: ParticipantRow) -> None:
        try:
            ending = ModelParticipant(workspace, person, endpoint, settings).take_part(on_answer)
            result.endings[label_of(person)] = ending.title
        except RequestFailed as error:
            result.failures[label_of(person)] = str(error)

    for _ in side_by_side(take_part, records.participants):
        pass
    if for_models := KINDS[copy.kind].for_models:
        for_models.finish(workspace, records_of(workspace, copy.name))
    return result


def _screens_left(workspace: Workspace, records: Records[Any], person: ParticipantRow) -> int:
    kind, protocol, tasks = KINDS[records.study.kind], records.protocol, records.tasks[person.id]
    with workspace.database.read() as session:
        stop = kind.next_stop(session, person, protocol, tasks)
    if person.outcome or not kind.for_models:
        return 0
    items = stop.total if stop else person.planned_items
    if not items:
        return 0
    checks = len(kind.tutorial) * protocol.tutorial + bool(protocol.comprehension)
    asked = items - kind.for_models.examples(protocol) + checks + protocol.attention_checks
    done = sum(bool(t.finished_at and (t.answer or t.skip_reason)) for t in tasks)
    return int(max(asked - done, 0))
