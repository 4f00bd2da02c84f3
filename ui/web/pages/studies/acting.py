"""Buttons whose refusal is a notice on the page, and forms whose faults go by their labels."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import streamlit as st
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from engine.errors import SumprogError
from engine.validation import Settings
from ui.web.components.text import show_notice

KEY = "study-notice"
_PLAIN_FAULTS = {
    "missing": "is needed",
    "string_too_short": "cannot be empty",
    "string_too_long": "is limited to {max_length:,} characters",
    "too_short": "needs at least {min_length}",
    "too_long": "is limited to {max_length}",
    "greater_than_equal": "must be at least {ge:,g}",
    "less_than_equal": "must be at most {le:,g}",
}

S = TypeVar("S", bound=Settings)


def button(label: str, action: Callable[..., object], *args: object, **options: Any) -> None:
    """An error that left a callback would take the whole page's place."""

    def attempt() -> None:
        try:
            action(*args)
        except SumprogError as error:
            st.session_state[KEY] = str(error), "error"

    st.button(label, on_click=attempt, **options)


def announce(text: str) -> None:
    """Show this once, when the page is next drawn."""
    st.session_state[KEY] = text, "info"


def show_outcome() -> None:
    with st.container():
        if notice := st.session_state.pop(KEY, None):
            show_notice(*notice)


def checked_form(settings: type[S], values: Mapping[str, Any], labels: Mapping[str, str]) -> S:
    try:
        return settings.model_validate(values)
    except ValidationError as error:
        raise SumprogError("\n".join(_in_words(f, labels) for f in error.errors())) from None


def _in_words(fault: ErrorDetails, labels: Mapping[str, str]) -> str:
    told = fault["msg"].removeprefix("Value error, ")
    if plain := _PLAIN_FAULTS.get(fault["type"]):
        told = plain.format_map(fault.get("ctx", {}))
    parts = [f"no. {at + 1}" if isinstance(at, int) else labels.get(at, at) for at in fault["loc"]]
    return f"{', '.join(parts)}: {told}." if parts else f"{told[:1].upper()}{told[1:]}."
