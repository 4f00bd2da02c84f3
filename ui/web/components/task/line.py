"""One link's messages to the route: it saves their actions, and answers with what changed."""

import secrets
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from db.database import StorageError
from db.tables.studies import ParticipantRow
from engine.errors import SumprogError
from study.core.screens import Exercise, Screen
from study.service.journey import current_screen
from study.service.open_draft import OpenDraft
from study.service.participants import participant_with
from study.service.replies import take_replies
from study.workspace.workspace import Workspace
from ui.web.components.outbox.transport import Message
from ui.web.components.task.screens import Shown, shown_screen
from ui.web.components.task.view import asides_of, outbox_of, receipt_for

NOT_THEIRS = "This page was opened with another person's link."


class Link(NamedTuple):
    token: str
    worker_id: str
    session_id: str


class LinkError(SumprogError):
    """The link does not open this outbox, so nothing was saved."""


@dataclass(slots=True)
class Line:
    """`shown` is the last screen that was sent, and `version` is what its page knows it by."""

    workspace: Workspace
    link: Link
    person_id: int | None = None
    draft: OpenDraft | None = None
    shown: Shown = field(default_factory=dict)
    version: str = ""

    def answer(self, message: Message) -> dict[str, Any]:
        # It is put back at the end, so that no error leaves one that is ahead of the database.
        draft, self.draft, outcomes = self.draft, None, None
        if draft and message.name == outbox_of(draft.person):
            outcomes = draft.take(message.actions)
        if draft is None or outcomes is None:
            person, draft = self._person(message.name), None
            outcomes = list(take_replies(self.workspace, person, message.actions))
        else:
            person = draft.person
        screen: Screen
        news: Shown
        if draft and not draft.saved.draft.submitted:
            screen = draft.screen
        elif isinstance(screen := current_screen(self.workspace, person), Exercise):
            draft = OpenDraft(person, screen, screen.builder.record())
        else:
            draft = None
        shown = shown_screen(screen, may_leave=True, saved=draft.saved if draft else None)
        if message.version == self.version and _is_same_screen(shown, self.shown):
            news = {"changed": {k: value for k, value in shown.items() if value != self.shown[k]}}
        else:
            news = {"screen": shown, "asides": asides_of(person, screen)}
        self.draft, self.shown, self.version = draft, shown, secrets.token_hex(8)
        receipt = receipt_for(outcomes)
        taken = {"acknowledged": receipt.acknowledged, "problems": receipt.problems}
        return taken | news | {"failure": "", "version": self.version}

    def _person(self, outbox: str) -> ParticipantRow:
        try:
            # Or the open tab of someone who was erased would store their worker id again.
            person = participant_with(self.workspace, *self.link, admit=False)
        except StorageError:
            raise
        except SumprogError as error:
            raise LinkError(str(error)) from None
        self.person_id = person.id
        if outbox != outbox_of(person):
            raise LinkError(NOT_THEIRS)
        return person


def _is_same_screen(one: Shown, other: Shown) -> bool:
    return all(one[name] == other.get(name) for name in ("key", "view"))
