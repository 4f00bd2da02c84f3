"""The dialog in which a corpus or a run is renamed, downloaded or deleted."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

import streamlit as st

from engine.errors import SumprogError
from study.runs import managing
from study.runs.exporting import Record, export_corpus, export_run, records_as_text
from study.runs.written import written_on
from study.workspace.workspace import Workspace
from ui.web.components.downloads import offer_download
from ui.web.components.text import show_notice, show_text
from ui.web.pages.data.messages import showing_refusals
from ui.web.pages.data.remembering import follow_renaming

OPEN = "managed"


def open_manage_dialog(kind: managing.Kind, name: str) -> None:
    st.session_state[OPEN] = kind, name


def show_manage_dialog(workspace: Workspace, names: Mapping[str, Sequence[str]]) -> None:
    """Show it each time that the page is drawn, since a job that ends draws the page again."""
    kind, name = st.session_state.get(OPEN, ("run", None))
    if name in names[kind]:
        st.dialog(f"Manage a {kind}", on_dismiss=_close)(_manage)(workspace, kind, name)
    else:
        _close()


def _close() -> None:
    st.session_state.pop(OPEN, None)


def _manage(workspace: Workspace, kind: managing.Kind, name: str) -> None:
    if OPEN not in st.session_state:  # The second of two clicks, after the first did its work.
        st.rerun()
    if obstacle := managing.obstacle_to_change(workspace, kind, name):
        show_text(name, "heading")
    else:
        _offer_renaming(workspace, kind, name)
    export = partial(export_corpus if kind == "corpus" else export_run, workspace, name)
    with st.container(horizontal=True):
        _offer_file("Download JSON Lines", name, "jsonl", export)
        _offer_file("Download CSV", name, "csv", export)
    with st.container(horizontal=True):
        written = written_on(workspace, kind, name)
        if written.marks:
            _offer_file("Download the notes", f"{name}-notes", "csv", lambda: written.marks)
        if written.questions:
            _offer_file(
                "Download the questions", f"{name}-questions", "csv", lambda: written.questions
            )
    if obstacle:
        show_notice(obstacle)
    else:
        _offer_deleting(workspace, kind, name)


def _offer_renaming(workspace: Workspace, kind: managing.Kind, name: str) -> None:
    with st.form("rename", border=False):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            new_name = st.text_input("Name", name).strip()
            renaming = st.form_submit_button("Rename")
        if renaming:
            with showing_refusals():
                managing.rename(workspace, kind, name, new_name)
                follow_renaming(kind, name, new_name)
                _close()
                st.rerun()


def _offer_deleting(workspace: Workspace, kind: managing.Kind, name: str) -> None:
    try:
        loss = managing.loss_from_deleting(workspace, kind, name)
    except SumprogError as refusal:
        show_notice(str(refusal))
        return
    show_notice(f"Deleting removes {loss}. It cannot be undone.", "warning")
    with st.container(horizontal=True, vertical_alignment="center"):
        is_sure = st.checkbox("I am sure", width="stretch")
        deleting = st.button("Delete", type="primary", disabled=not is_sure)
    if deleting:
        with showing_refusals():
            managing.delete(workspace, kind, name)
            st.session_state.pop("imported", None)
            _close()
            st.rerun()


def _offer_file(
    label: str, stem: str, file_format: str, records: Callable[[], Iterable[Record]]
) -> None:
    def make() -> str:
        return records_as_text(records(), file_format)

    offer_download(label, f"{stem}.{file_format}", make, width="stretch")
