"""The progress board, and what can be done with a link or a participant."""

from collections import Counter
from functools import partial

import streamlit as st

from engine.metrics.tables import Table
from engine.wording import counted
from study.core.protocol import MAX_LINKS
from study.core.records import ABANDONED, ACTIVE, ERASED, RELEASED
from study.runs.exporting import records_as_text
from study.service import participants as people
from study.service.kinds import KINDS
from study.service.lifecycle import StudyInfo
from study.service.participants import Participant
from study.service.progress import study_progress
from study.service.traces import what_erasure_leaves
from study.service.workers import PROLIFIC_QUERY
from study.workspace.workspace import Workspace
from ui.web.components.downloads import offer_download
from ui.web.components.text import show_notice, show_table, show_text
from ui.web.components.widgets import open_view, selected, server_url
from ui.web.pages.studies import acting, unsaved

REFRESH_SECONDS = 5


def render(workspace: Workspace, info: StudyInfo) -> None:
    everyone = people.list_participants(workspace, info.name)
    if info.model:
        show_notice(f"The participants here are the model {info.model}. No person can take part.")
    progress, links = st.columns([3, 2], gap="large")
    label = ""
    with links:
        _show_adding(workspace, info, everyone)
        if present := {person.label: person for person in everyone if person.status != ERASED}:
            with st.container(border=True):
                has_graders = any(person.is_grader for person in everyone)
                title = "Participant or grader" if has_graders else "Participant"
                label = selected(title, list(present), f"participant:{info.name}")
                _show_person(workspace, info.name, present[label])
        if not info.model:
            title = "Open link, for Prolific or another platform"
            with st.expander(title, info.protocol.open_link):
                _show_open_link(workspace, info.name)
    with progress:
        _show_progress(workspace, info.name, label, _beside_the_board(everyone, label))


def _beside_the_board(everyone: list[Participant], chosen: str) -> list[object]:
    return [
        (person.status, person.token, person.exclusion, person.comment)
        if person.label == chosen
        else (person.label, person.status == ERASED)
        for person in everyone
    ]


@st.fragment(run_every=REFRESH_SECONDS)
def _show_progress(workspace: Workspace, study: str, chosen: str, shown: list[object]) -> None:
    everyone = people.list_participants(workspace, study)
    if _beside_the_board(everyone, chosen) != shown:
        st.rerun()
    if not everyone:
        show_notice("Nobody has a link yet. Add one, or choose Preview to try the study yourself.")
        return
    statuses = Counter(person.status for person in everyone if not person.is_grader)
    counts = [f"{count} {status}" for status, count in statuses.items()]
    if graders := sum(person.is_grader for person in everyone):
        counts.append(counted(graders, "grader"))
    show_text(" · ".join(counts), "heading")
    progress = study_progress(workspace, study)
    if progress.share is not None:
        st.progress(progress.share, progress.text)
    columns = {
        "Who": [person.label for person in everyone],
        "Worker id": [person.worker_id or "" for person in everyone],
        "Status": [person.standing for person in everyone],
        "Arm": [person.arm or "" for person in everyone],
        "Done": [person.progress for person in everyone],
        "Skips": [str(person.skipped) for person in everyone],
        "Minutes": [f"{person.minutes:.1f}" for person in everyone],
        "Attention failures": [str(person.attention_failures or "") for person in everyone],
    }
    filled = {title: cells for title, cells in columns.items() if any(cells)}
    show_table(Table(list(filled), list(zip(*filled.values(), strict=True))))
    st.caption(f"Updated every {REFRESH_SECONDS} seconds.")


def _show_adding(workspace: Workspace, info: StudyInfo, everyone: list[Participant]) -> None:
    def add(count: int, graders: bool) -> None:
        first, *_ = people.add_participants(workspace, info.name, count, graders=graders)
        open_view(first, f"participant:{info.name}")

    if info.model and not KINDS[info.protocol.kind].grading:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        count = st.number_input("How many", 1, MAX_LINKS, label_visibility="collapsed", width=70)
        if not info.model:
            acting.button("Add links", add, count, False, type="primary")
        if KINDS[info.protocol.kind].grading:
            acting.button("Add graders", add, count, True)
        linked = [person for person in everyone if person.token and not person.worker_id]
        for role, is_grader in [("participant", False), ("grader", True)]:
            if own := [person for person in linked if person.is_grader == is_grader]:
                is_all = not any(person.is_grader for person in linked)
                label = "All links" if is_all else f"{role.capitalize()}s' links"
                make = partial(_links_csv, role, own, server_url())
                offer_download(label, f"{info.name}-{role}-links.csv", make)


def _links_csv(role: str, linked: list[Participant], url: str) -> str:
    links = ({role: person.label, "link": person.link(url)} for person in linked)
    return records_as_text(links, "csv")


def _show_person(workspace: Workspace, study: str, person: Participant) -> None:
    who, key = (workspace, study, person.label), f"{study}:{person.label}:"
    if link := person.link(server_url()):
        st.code(link, language=None)
        if person.is_grader:
            st.caption("A grader's link shows the expected answers. Keep it from participants.")
    with st.container(horizontal=True, gap="small"):
        if link:
            st.link_button("Open", link)
            acting.button("Revoke", people.revoke_link, *who, help="Stop this link.")
        if person.token != "":  # A model has no link.
            acting.button("Reissue", people.reissue_link, *who, help="Replace this link.")
        if person.status in (ACTIVE, ABANDONED) and not person.is_grader:
            hint = "For a worker who has returned the task or timed out. Their answers stay."
            acting.button("Free their place", people.release, *who, help=hint)
        elif person.status == RELEASED:
            acting.button("Let them go on", people.include, *who)
        if person.exclusion is None:
            with st.popover("Exclude", key=f"exclude-menu:{key}"):
                unsaved.kept_line(st, "Reason, which the report states", f"reason:{key}")
                acting.button("Exclude from the report", _exclude, *who, f"reason:{key}")
        else:
            acting.button("Include again", people.include, *who)
        with st.popover("Erase", key=f"erase-menu:{key}"):
            show_text(f"This deletes the answers, actions and worker id of {person.label}.")
            acting.button("Erase for good", _erase, *who, key=f"erase:{key}")
    if person.exclusion:
        show_text(f"Excluded: {person.exclusion}", "caption")
    if person.comment:
        show_text(f"Their comment: {person.comment}", "caption")


def _exclude(workspace: Workspace, study: str, label: str, entry: str) -> None:
    people.exclude(workspace, study, label, unsaved.entries().get(entry, ""))
    unsaved.forget(entry)


def _erase(workspace: Workspace, study: str, label: str) -> None:
    people.erase(workspace, study, label)
    acting.announce(f"Erased {label}. {what_erasure_leaves(workspace)}")


def _show_open_link(workspace: Workspace, study: str) -> None:
    link = people.open_link(workspace, study, server_url())
    if link:
        st.caption("For Prolific, which fills in the ids:")
        st.code(link + PROLIFIC_QUERY, language=None)
        st.caption("For another platform, with `&workerId=` and the worker's id added:")
        st.code(link, language=None)
    with st.container(horizontal=True):
        label = "Replace the open link" if link else "Make an open link"
        acting.button(label, people.set_open_link, workspace, study, True)
        if link:
            acting.button("Revoke the open link", people.set_open_link, workspace, study, False)
