"""What a participant's or a grader's link opens."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlencode

import streamlit as st

from study.service.participants import LINK_PARAMETER, participant_with
from study.service.workers import ids_in
from ui.web.components.task.view import show_path
from ui.web.server.resources import current_workspace

TURN_WAIT_SECONDS = 5

_TURN = threading.Lock()


def is_requested() -> bool:
    """Personal links, graders' links and the open link all have this parameter."""
    return LINK_PARAMETER in st.query_params


def render() -> None:
    workspace, query = current_workspace(), st.query_params.to_dict()
    with _in_turn(), st.container(key="participant"):
        person = participant_with(workspace, query[LINK_PARAMETER], *ids_in(query))
        show_path(workspace, person, link=urlencode(query))


@contextmanager
def _in_turn() -> Iterator[None]:
    """Run pages one at a time, since threads that compete for the interpreter all finish late.

    The wait is bounded, so a page that is stuck on the database only delays the others.
    """
    has_turn = _TURN.acquire(timeout=TURN_WAIT_SECONDS)
    try:
        yield
    finally:
        if has_turn:
            _TURN.release()
