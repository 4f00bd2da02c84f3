"""The short way for a builder's actions: one transaction, on a draft that is kept in memory.

Most of what a crowd sends is one more click on the program that they clicked on last. Finding their
link, their screen and their draft again would cost several times as much as saving the click.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from db.repositories import drafts
from db.tables.studies import ParticipantRow
from study.builder.builder import Saved
from study.core.screens import Exercise
from study.service.replies import Sent, outcomes_of


@dataclass(slots=True)
class OpenDraft:
    """`person` is as their link found them. After an error, `saved` is not to be trusted."""

    person: ParticipantRow
    screen: Exercise
    saved: Saved

    def take(self, sent: Sequence[Sent]) -> list[tuple[Sent, str]] | None:
        """Do as `take_replies` does, or nothing and return None if that is needed instead."""
        key, builder = self.screen.key, self.screen.builder
        if not all("revision" in action and action.get("screen") == key for action in sent):
            return None
        database = builder.workspace.database
        with database.write() if sent else database.read() as session:
            length = drafts.length_if_open(session, builder.row.id, self.person)
            if length != len(self.saved.action_ids):
                return None
            return list(outcomes_of(partial(builder.extend, session, self.saved), sent))
