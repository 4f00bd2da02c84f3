"""The form that makes a study, or revises one that nobody has started."""

import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from engine.errors import SumprogError
from engine.validation import read_toml
from study.core.fields import Number
from study.core.protocol import ENDINGS, format_questions, parse_questions
from study.runs.browsing import RunInfo, list_runs
from study.service.kinds import KINDS
from study.service.lifecycle import StudyInfo, create_study, plan_study, revise_study
from study.workspace.workspace import Workspace
from ui.web.components.text import show_notice
from ui.web.components.widgets import as_file, open_view
from ui.web.pages.studies import acting, preview, unsaved
from ui.web.pages.studies.fields import Fields

VIEW, STUDIES_VIEW = "New study", "Studies"
NEW, EARLIER = "study-form:new", "study-form:earlier"
JUST_MADE = "study-form:just-made"
LABELS = {
    "instructions": "Instructions",
    "consent": "Consent",
    "comprehension": "Comprehension check",
    "seed": "Seed",
    "abandon_after_minutes": "Idle minutes",
}

Values = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Start:
    """What the form opens with. A new `form` gives its widgets new keys, to take it up."""

    values: Values
    revises: bool = False
    form: str = field(default_factory=partial(secrets.token_hex, 4))

    @property
    def is_blank(self) -> bool:
        return not (self.values or unsaved.has_entries(self.form))


def begin(values: Mapping[str, Any]) -> None:
    """Fill the form of a new study. What it held can be brought back."""
    _take_place(Start(dict(values)))


def begin_revising(info: StudyInfo) -> None:
    unsaved.keep(_revision(info.name), Start(info.protocol.model_dump(), revises=True))


def revision_of(study: str) -> Start | None:
    return unsaved.entries().get(_revision(study))


def end_revising(study: str) -> None:
    if start := revision_of(study):
        unsaved.forget(start.form)
    unsaved.forget(_revision(study))


def render(workspace: Workspace) -> None:
    if NEW not in unsaved.entries():
        # After a restart of the server, an open tab sends its entries again under their old keys.
        form = st.query_params.get("form", "")
        unsaved.keep(NEW, Start({}, form=form) if re.fullmatch("[0-9a-f]{8}", form) else Start({}))
    start: Start = unsaved.entries()[NEW]
    st.query_params["form"] = start.form
    show_form(workspace, start)
    st.session_state.pop(JUST_MADE, None)


def show_form(workspace: Workspace, start: Start) -> None:
    if not (runs := list_runs(workspace)):
        show_notice("A study needs a run. Import documents and start a run on the Data page.")
        return
    design, texts = st.columns(2, gap="large")
    with design:
        fields = _design_fields(start, runs)
    with texts:
        _text_fields(workspace, fields, start)
    with design:
        try:
            _show_actions(workspace, start, fields)
        except SumprogError as error:
            show_notice(str(error), "error")


def _revision(study: str) -> str:
    return f"study-form:revision:{study}\n"


def _take_place(start: Start) -> None:
    if (shown := unsaved.entries().get(NEW)) and not shown.is_blank:
        unsaved.keep(EARLIER, shown)
    elif unsaved.entries().get(EARLIER) == start:
        unsaved.forget(EARLIER)
    unsaved.keep(NEW, start)


def _design_fields(start: Start, runs: list[RunInfo]) -> Fields:
    left, right = st.columns(2)
    given, locked = start.values, start.revises
    name = unsaved.kept_line(
        left, "Name", f"{start.form}:name", given.get("name", ""), disabled=locked
    )
    titles = {name: kind.title for name, kind in KINDS.items()}
    kind = unsaved.kept_choice(
        right.selectbox,
        "Kind",
        f"{start.form}:kind",
        titles,
        given.get("kind", ""),
        disabled=locked,
    )
    fields = Fields(start.form, kind, given)
    fields.labels |= LABELS
    fields.add_kinds_own(runs)
    fields.values["name"] = name.strip()
    return fields


def _text_fields(workspace: Workspace, fields: Fields, start: Start) -> None:
    titles = ["Instructions", "Consent", "Checks", "Crowd work", "Documents", "From a file"]
    instructions, consent, checks, crowd, documents, file = st.tabs(titles)
    fields.add(instructions.text_area, "instructions", "What participants read first", height=360)
    fields.add(consent.text_area, "consent", "What participants agree to", height=360)
    fields.add(checks.checkbox, "tutorial", "Give an interactive tutorial")
    fields.show(checks, Number("attention_checks", "Attention checks", 0))
    fields.values["comprehension"] = _comprehension(checks, fields)
    fields.add(crowd.checkbox, "open_link", "Make an open link for Prolific or another platform")
    for ending, title in ENDINGS.items():
        code, address = crowd.columns([2, 3])
        fields.add_line(code, f"{ending}_code", f"{title} code")
        fields.add_line(address, f"{ending}_url", f"{title} address")
    fields.show(
        crowd, Number("abandon_after_minutes", "Give a place away after this many idle minutes")
    )
    listed = unsaved.kept(
        documents.text_area,
        "Only these document ids, one a line (leave empty for all)",
        fields.key("documents"),
        "\n".join(fields.initial("documents")),
        height=240,
    )
    fields.values["documents"] = [line.strip() for line in listed.splitlines() if line.strip()]
    fields.show(documents, Number("seed", "Seed for sampling, assignment and resampling", 0))
    with file:
        _offer_upload(workspace, start)


def _comprehension(where: Any, fields: Fields) -> list[Values]:
    typed = unsaved.kept(
        where.text_area,
        "Comprehension check: a question, then one option a line, with a star before the right "
        "one. Leave a blank line between questions.",
        fields.key("comprehension"),
        format_questions(map(dict, fields.initial("comprehension"))),
        height=220,
    )
    return parse_questions(typed)


def _offer_upload(workspace: Workspace, start: Start) -> None:
    key = f"{start.form}:file"
    if (upload := st.file_uploader("Fill the form from a TOML file", "toml", key=key)) is None:
        return
    try:
        with as_file(upload) as path:
            # Planned, or the form would quietly put another run in place of a missing one.
            values = plan_study(workspace, read_toml(path), upload.name).protocol.model_dump()
    except SumprogError as error:
        show_notice(str(error), "error")
        return
    if not start.revises:
        begin(values)
    elif values["kind"] == start.values["kind"]:
        name = start.values["name"]
        unsaved.keep(_revision(name), Start(values | {"name": name}, revises=True))
    else:
        show_notice("That file is for another kind of study. Give it to “New study”.", "error")
        return
    st.rerun()


def _show_actions(workspace: Workspace, start: Start, fields: Fields) -> None:
    values, name = fields.values, fields.values["name"]
    if count := len(values["documents"]):
        st.caption(f"Limited to the {count:,} ids on the Documents tab.")
    with st.container(horizontal=True):
        label = "Save the changes" if start.revises else "Create the study"
        # Not the form's keys: a click may be on its way while another form takes this one's place.
        key = _revision(name) if start.revises else NEW
        saves = st.button(label, f"{key}:save", type="primary")
        previews = st.button("Preview", f"{key}:preview")
        if start.revises:
            acting.button("Make it a new study", _start_from, values, type="tertiary")
            acting.button("Discard the changes", end_revising, name, type="tertiary")
        elif not start.is_blank:
            acting.button("Clear the form", begin, {}, type="tertiary")
        if not start.revises and (earlier := unsaved.entries().get(EARLIER)):
            acting.button("Back to the earlier form", _take_place, earlier, type="tertiary")
    if previews or saves:
        if start.is_blank and (made := st.session_state.get(JUST_MADE)):
            _open_study(made)  # Nobody has seen this blank form yet: the click was on the last.
        acting.checked_form(fields.kind.protocol, values, fields.labels)
    if previews:
        preview.begin(plan_study(workspace, values))
        st.rerun()
    if saves and start.revises:
        end_revising(revise_study(workspace, values))
        acting.announce("Saved the changes.")
        st.rerun()
    elif saves:
        st.session_state[JUST_MADE] = made = create_study(workspace, values)
        unsaved.forget(start.form)
        unsaved.keep(NEW, Start({}))
        _open_study(made)


def _open_study(name: str) -> None:
    open_view(name, "study")
    open_view(STUDIES_VIEW, "view")
    del st.query_params["form"]
    st.rerun()


def _start_from(values: Values) -> None:
    end_revising(values["name"])
    begin(values | {"name": ""})
    open_view(VIEW, "view")
