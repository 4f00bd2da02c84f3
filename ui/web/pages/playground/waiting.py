"""What stands in the place of a result while the model worker makes it."""

from collections.abc import Callable
from typing import TypeVar

import streamlit as st

from engine.errors import SumprogError
from engine.modules.backends.first_use import first_use_progress
from ui.web.components.text import show_notice
from ui.web.components.widgets import show_model_failure
from ui.web.server.resources import current_workspace

FIRST_USE = "The first use downloads and prepares the models, which takes a few minutes."

Result = TypeVar("Result")


def awaited(result_of: Callable[[], Result | None], doing: str) -> Result | None:
    """Return the worker's result, or show why there is none yet."""
    try:
        result = result_of()
    except SumprogError as error:
        show_model_failure(current_workspace(), str(error))
        return None
    if result is None:
        _follow(result_of, doing)
    return result


def model_progress() -> str:
    return first_use_progress() or FIRST_USE


@st.fragment(run_every=0.5)
def _follow(result_of: Callable[[], object], doing: str) -> None:
    current_workspace()
    try:
        finished = result_of() is not None
    except SumprogError:
        finished = True
    if finished:
        st.rerun()
    show_notice(f"{doing}, which takes a few seconds. {model_progress()}")
