"""Playground: paste a document, then search for a program, generate one or build one."""

from functools import partial
from pathlib import Path

import streamlit as st

from engine.summarizers.catalog import SYSTEMS
from engine.summarizers.interface import Summary
from study.builder.playground import PastedText, open_pasted_text
from ui.web.components.text import show_notice, show_text
from ui.web.pages.playground.form import change_text, show_form
from ui.web.pages.playground.result import show_builder, show_summary
from ui.web.pages.playground.waiting import awaited
from ui.web.server.resources import current_workspace

MODES = {"search": "Searched program", "generate": "Generated program", "build": "Build your own"}
STYLE = f"<style>{Path(__file__).with_name('playground.css').read_text(encoding='utf-8')}</style>"
UNKNOWN_LINK = (
    "This workspace has no text with that link. It may be cut short, or from another workspace."
)


def render() -> None:
    st.html(STYLE)
    key = st.query_params.get("sketch", "")
    pasted = open_pasted_text(current_workspace(), key)
    if pasted is None:
        if key:
            show_notice(UNKNOWN_LINK, "warning")
        show_form()
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("← Change the text", on_click=change_text, args=(pasted,))
        mode = _choose_mode(pasted)
        system = _choose_system(pasted) if mode == "generate" else ""
    if mode == "search":
        if program := awaited(pasted.searched_program, "Searching"):
            found = Summary(program.summary(pasted.document.sentences), program)
            show_summary(found, pasted, target=pasted.document.reference)
    elif mode == "generate":
        if summary := awaited(partial(pasted.generated, system), "Summarizing"):
            show_summary(summary, pasted, SYSTEMS[system].runs_modules)
    else:
        show_builder(pasted)


def _from_url(parameter: str, options: list[str]) -> str:
    """Set a widget from the URL, so that Back changes it too. `_to_url` hears the widget."""
    wanted = st.query_params.get(parameter, "")
    st.session_state[parameter] = chosen = wanted if wanted in options else options[0]
    return chosen


def _to_url(parameter: str) -> None:
    st.query_params[parameter] = st.session_state[parameter]


def _choose_mode(pasted: PastedText) -> str:
    modes = [mode for mode in MODES if mode != "search" or pasted.document.reference]
    mode = _from_url("mode", modes)
    st.segmented_control(
        "Mode",
        modes,
        format_func=MODES.__getitem__,
        key="mode",
        on_change=partial(_to_url, "mode"),
        required=True,
        label_visibility="collapsed",
    )
    return mode


def _choose_system(pasted: PastedText) -> str:
    system = _from_url("system", systems := pasted.systems())
    st.selectbox(
        "System",
        systems,
        format_func=lambda name: SYSTEMS[name].label,
        key="system",
        on_change=partial(_to_url, "system"),
        label_visibility="collapsed",
        width=260,
    )
    show_text(SYSTEMS[system].description, "caption")
    return system
