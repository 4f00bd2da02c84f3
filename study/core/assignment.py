"""Who gets which arm and which item. All of it follows from the seed and the order of arrival.

A choice is stored in the transaction that made it, and writers take turns, so two people never
get the same place.
"""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import TypeVar

from sqlalchemy.orm import Session

from db.repositories import studies
from db.tables.studies import ParticipantRow, TaskRow
from study.core.clock import Clock
from study.core.protocol import SharedItemsProtocol, StudyProtocol
from study.core.records import ACTIVE, FINISHED, statuses_of

Condition = TypeVar("Condition")


@dataclass(frozen=True, slots=True)
class Stop:
    """The next screen of a path: `number` of `count` in its phase, of `total` items in all."""

    phase: str
    item_id: int | None = None
    number: int = 1
    count: int = 1
    total: int = 0
    place: int | None = None
    needs_draft: bool = False


def free_place(session: Session, study_id: int, protocol: StudyProtocol) -> int | None:
    """Return the first place that nobody has finished in or is working in, if there is one."""
    people = studies.participants_of(session, study_id)
    statuses = statuses_of(session, study_id, people, protocol)
    held = {person.place for person in people if statuses[person.id] in (ACTIVE, FINISHED)}
    place = next(place for place in count() if place not in held)
    is_full = protocol.people_per_item is not None and place >= protocol.people_per_item
    return None if is_full else place


def condition_at(place: int, conditions: Sequence[Condition], seed: int) -> Condition:
    """Return a place's condition. Each block of places has every condition once, shuffled."""
    block, seat = divmod(place, len(conditions))
    return random.Random(f"{seed}:block:{block}").sample(conditions, len(conditions))[seat]


def next_shared_item(
    session: Session,
    person: ParticipantRow,
    protocol: SharedItemsProtocol,
    tasks: Sequence[TaskRow],
    *,
    phase: str,
    one_per_document: bool,
) -> Stop | None:
    """Pick the item with the fewest people, and then of the role that this person has seen least.

    An item that was skipped, left open by someone who walked away, or answered by someone who is
    now excluded is free again.
    """
    items = studies.item_outlines(session, person.study_id)
    since = Clock.of(session, person.study_id).idle_since(protocol)
    people = Counter(studies.people_on_items(session, person.study_id, since))
    seen = {task.item_id for task in tasks if task.item_id}
    roles = Counter(item.role for item in items if item.id in seen)
    unit = {item.id: item.document if one_per_document else item.id for item in items}
    spent = {unit[item_id] for item_id in seen}
    random.Random(f"{protocol.seed}:{person.number}").shuffle(items)
    free = [
        item
        for item in items
        if unit[item.id] not in spent and people[item.id] < protocol.people_per_item
    ]
    possible = len(seen) + len({unit[item.id] for item in free})
    total = min(possible, protocol.items_per_person or possible)
    if len(seen) >= total:
        return None
    chosen = min(free, key=lambda item: (people[item.id], roles[item.role]))
    return Stop(phase, chosen.id, len(seen) + 1, total, total)
