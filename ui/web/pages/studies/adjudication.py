"""The steps on which raters differ, and a form to settle each. Modules stay hidden here too."""

import streamlit as st

from engine.errors import SumprogError
from engine.metrics.tables import Table
from study.kinds.faithfulness.adjudication import adjudicate, disputes
from study.kinds.faithfulness.ratings import RatedStep, label_title
from study.kinds.faithfulness.tasks import step_cards
from study.service.lifecycle import StudyInfo
from study.workspace.workspace import Workspace
from ui.web.components.text import show_notice, show_table, show_text

WORDS = {True: "yes", False: "no"}


def render(workspace: Workspace, info: StudyInfo) -> None:
    study = info.name
    if not (steps := disputes(workspace, study)):
        show_notice("The raters agree on every step so far. Disagreements will be listed here.")
        return
    is_open = [any(step.settled(label) is None for label in step.disputed) for step in steps]
    listing, detail = st.columns([1, 3], gap="large")
    with listing:
        show_text(f"{sum(is_open)} of {len(steps)} to settle", "heading")
        # Keyed by what is open, so that saving a ruling moves on to the next.
        at = st.selectbox(
            "Disagreement",
            range(len(steps)),
            is_open.index(True) if any(is_open) else 0,
            lambda at: f"{at + 1}: {'open' if is_open[at] else 'settled'}",
            f"dispute:{study}:{is_open}",
        )
        st.caption("A ruling counts in the adjudicated table only. Every rating is kept.")
    with detail:
        _show_step(workspace, study, steps[at])


def _show_step(workspace: Workspace, study: str, step: RatedStep) -> None:
    for card in step_cards(step.inputs, step.output):
        show_text(f"{card.tag}: {card.text}", "prose")
    rows = [
        [rater, *(WORDS[m[label]] for label in step.labels)] for rater, m in step.ratings.items()
    ]
    show_table(Table(["Rater", *map(label_title, step.labels)], rows))
    with st.form(f"ruling:{step.item_id}", border=False):
        marks: dict[str, bool] = {}
        with st.container(horizontal=True, gap="large"):
            for label in step.contested:
                ruled = step.settled(label)
                index = None if ruled is None else list(WORDS).index(ruled)
                mark = st.radio(
                    label_title(label), WORDS, index, WORDS.__getitem__, horizontal=True
                )
                marks |= {} if mark is None else {label: mark}
        note = st.text_input("Note (optional)", step.note)
        if st.form_submit_button("Save the ruling", type="primary"):
            try:
                adjudicate(workspace, study, step.item_id, marks, note)
                st.rerun()
            except SumprogError as error:
                show_notice(str(error), "error")
