"""The server's end of `transport.js`: it takes an outbox's message, and sends back the answer."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any

import streamlit as st
from pydantic import BaseModel, ValidationError

from db.database import StorageError
from ui.web.components.assets import asset

SCRIPTS = ("outbox/outbox.js", "outbox/transport.js")
ACTIONS_A_MESSAGE = 100
CANNOT_WRITE = "Not saved yet: the server cannot write. Trying again…"

logger = logging.getLogger(__name__)


class Message(BaseModel):
    """All that waits in the outbox called `name`. `view` is what a page showed before those.

    `version` names the last of the route's answers that the page has.
    """

    name: str
    actions: list[dict[str, Any]] = []
    view: dict[str, Any] | None = None
    version: str | None = None


@dataclass(slots=True)
class Receipt:
    """What became of a message. The browser sends again every action that is not `acknowledged`.

    `problems` says, by id, why an action was refused for good, and `failure` why the rest wait.
    """

    acknowledged: list[str] = field(default_factory=list)
    problems: dict[str, str] = field(default_factory=dict)
    failure: str = ""

    def add(self, action: Mapping[str, Any], problem: str = "") -> None:
        self.acknowledged.append(action_id := str(action.get("id")))
        if problem:
            self.problems[action_id] = problem

    @contextmanager
    def until_storage_fails(self) -> Iterator[None]:
        try:
            yield
        except StorageError as error:
            logger.warning("%s", error)
            self.failure = CANNOT_WRITE


def received(key: str, outbox: str) -> Message:
    """Return the first actions of the component's message, or none if it is for another outbox."""
    try:
        message = Message.model_validate((st.session_state.get(key) or {}).get("outbox"))
    except ValidationError:
        return Message(name=outbox)
    del message.actions[ACTIONS_A_MESSAGE:]
    return message if message.name == outbox else Message(name=outbox)


def show_connected(
    key: str,
    state: Mapping[str, Any],
    receipt: Receipt,
    *,
    html: str,
    css: tuple[str, ...],
    js: tuple[str, ...],
) -> None:
    """Show a component whose script exports `connected(Page)`, and give its page `state`."""
    component = st.components.v2.component(
        f"sumprog_{key}", html=asset(html), css=asset(*css), js=asset(*SCRIPTS, *js)
    )
    component(data={**state, **asdict(receipt)}, key=key, on_outbox_change=lambda: None)
