"""Keeps the page's forms as they were filled in, whatever changes around them."""

from typing import Any

import streamlit as st

# Streamlit knows a widget with no key by its options, and forgets one that is not on screen.
_NAMING = {
    "corpus": ("job-corpus", "upload-corpus"),
    "run": ("job-target", "job-run"),
}


def kept(key: str) -> dict[str, Any]:
    """Return the arguments with which a widget keeps its value."""
    return {"key": key, "persist_state": "session"}


def name_field(label: str, key: str, suggestion: str, hint: str | None = None) -> str:
    """Show a name that follows `suggestion` until the person types their own."""
    state = st.session_state
    is_new = state.get(f"{key}-suggestion") != suggestion
    if key not in state or (is_new and not (state.get(f"{key}-typed") and state[key])):
        state[key] = suggestion
    state[f"{key}-suggestion"] = suggestion
    typed = {f"{key}-typed": True}
    name = st.text_input(label, help=hint, on_change=lambda: state.update(typed), **kept(key))
    return (name or "").strip()


def mark_used(key: str) -> None:
    """Let the next suggestion replace a typed name, which has served its purpose."""
    st.session_state.pop(f"{key}-typed", None)


def propose(values: dict[str, str]) -> None:
    """Give widgets these values, by key, the next time that the page is drawn."""
    st.session_state["proposal"] = values


def take_proposal() -> None:
    st.session_state.update(st.session_state.pop("proposal", {}))


def follow_renaming(kind: str, old: str, new: str) -> None:
    propose({key: new for key in _NAMING[kind] if st.session_state.get(key) == old})
