"""One study: its state, its protocol, and the work that its kind leaves to the researcher."""

from functools import partial

import streamlit as st

from db.tables.studies import CLOSED, OPEN, PAUSED
from engine.metrics.tables import Table
from study.service.kinds import KINDS
from study.service.lifecycle import (
    StudyInfo,
    delete_study,
    list_studies,
    protocol_toml,
    set_state,
    stored_plan,
)
from study.service.remarks import list_remarks
from study.workspace.workspace import Workspace
from ui.web.components.downloads import offer_download
from ui.web.components.text import show_notice, show_table, show_text
from ui.web.components.widgets import choose, open_view
from ui.web.pages.studies import acting, adjudication, board, editor, gold, preview

VIEW = editor.STUDIES_VIEW
RULINGS = {"faithfulness": adjudication.render, "annotation": gold.render}
BADGES = {
    OPEN: ":green-badge[Open]",
    PAUSED: ":orange-badge[Paused]",
    CLOSED: ":gray-badge[Closed]",
}


def render(workspace: Workspace) -> None:
    if not (studies := {info.name: info for info in list_studies(workspace)}):
        show_notice("There are no studies yet. Choose “New study” to make one.")
        return
    chooser, state, actions = st.columns([3, 4, 4], vertical_alignment="bottom")
    with chooser:
        info = studies[choose("Study", list(studies), "study")]
    with state:
        _show_state(workspace, list(studies.values()), info)
    if revision := editor.revision_of(info.name):
        editor.show_form(workspace, revision)
        return
    with actions.container(horizontal=True, horizontal_alignment="right"):
        _show_actions(workspace, info)
    views = {"Participants": board.render, "Comments": _show_remarks, "Protocol": _show_protocol}
    if info.protocol.kind in RULINGS:
        views["Adjudication"] = RULINGS[info.protocol.kind]
    # A tab is built when it is opened, so that it has what came in meanwhile.
    tabs = st.tabs(list(views), key=f"tab:{info.name}", on_change="rerun")
    for tab, show in zip(tabs, views.values(), strict=True):
        if tab.open:
            with tab:
                show(workspace, info)


@st.fragment(run_every=board.REFRESH_SECONDS)
def _show_state(workspace: Workspace, shown: list[StudyInfo], info: StudyInfo) -> None:
    if list_studies(workspace) != shown:
        st.rerun()  # Someone has consented, or a command or another browser has made a change.
    frozen = f"frozen on {info.frozen_at:%Y-%m-%d}" if info.frozen_at else "nobody has started"
    editing = " · editing" if editor.revision_of(info.name) else ""
    st.markdown(f"{BADGES[info.state]} {KINDS[info.protocol.kind].title} · {frozen}{editing}")


def _show_actions(workspace: Workspace, info: StudyInfo) -> None:
    acting.button("Preview", lambda: preview.begin(stored_plan(workspace, info.name)))
    if info.frozen_at:
        acting.button("Copy", _copy, info, help="Start a new study from this.")
    else:
        acting.button("Edit", editor.begin_revising, info)
    if info.state == OPEN:
        acting.button("Pause", set_state, workspace, info.name, PAUSED)
    else:
        acting.button("Reopen", set_state, workspace, info.name, OPEN)
    if info.state != CLOSED:
        acting.button("Close", set_state, workspace, info.name, CLOSED)


def _copy(info: StudyInfo) -> None:
    editor.begin(info.protocol.model_dump() | {"name": ""})
    open_view(editor.VIEW, "view")


def _show_remarks(workspace: Workspace, info: StudyInfo) -> None:
    if not (remarks := list_remarks(workspace, info.name)):
        show_notice("Comments, and reasons for skipping, will be listed here.")
        return
    with st.container(key="remarks"):
        show_table(Table(["Who", "About", "What", "Their words"], remarks))


def _show_protocol(workspace: Workspace, info: StudyInfo) -> None:
    show_text(stored_plan(workspace, info.name).design, "prose")
    with st.container(horizontal=True):
        toml = partial(protocol_toml, info.protocol)
        offer_download("Download as TOML", f"{info.name}.toml", toml)
        with st.popover("Delete the study", key=f"delete-menu:{info.name}"):
            label = "It and all its answers will be gone. Type its name to go on."
            typed = st.text_input(label, key=f"delete:{info.name}", live=True)
            delete = partial(delete_study, workspace, info.name, with_answers=True)
            acting.button("Delete for good", delete, disabled=typed != info.name)
    st.code(protocol_toml(info.protocol), "toml", wrap_lines=True)
