"""A study's own time, which stands still while it takes no answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Self

from sqlalchemy.orm import Session

from db.repositories import studies
from db.tables.base import now
from db.tables.studies import CLOSED, OPEN, TaskRow
from study.core.protocol import StudyProtocol


@dataclass(frozen=True, slots=True)
class Clock:
    """`pauses` are the start and end of each time that people were asked to come back later."""

    pauses: Sequence[tuple[datetime, datetime]]

    @classmethod
    def of(cls, session: Session, study_id: int) -> Self:
        changes = [(state, time) for state, time in studies.state_changes(session, study_id)]
        # A study that stays closed is not waiting for anyone: who is unfinished has dropped out.
        if changes and changes[-1][0] != CLOSED:
            changes.append((OPEN, now()))
        return cls(
            [(start, end) for (state, start), (_, end) in pairwise(changes) if state != OPEN]
        )

    def idle_since(self, protocol: StudyProtocol) -> datetime:
        """Return the time before which a person's last action means that they have walked away."""
        since = now() - timedelta(minutes=protocol.abandon_after_minutes)
        for start, end in reversed(self.pauses):
            if end > since:
                since -= end - start
        return since

    def seconds_on(self, task: TaskRow) -> float | None:
        if task.finished_at is None:
            return None
        spent = task.finished_at - task.started_at
        for start, end in self.pauses:
            spent -= max(min(end, task.finished_at) - max(start, task.started_at), timedelta())
        return round(spent.total_seconds(), 1)
