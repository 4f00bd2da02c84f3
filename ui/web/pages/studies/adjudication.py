"""The steps on which raters differ, and a form to settle each. Modules stay hidden here too."""

from functools import partial

import streamlit as st

from engine.metrics.tables import Table
from study.kinds.faithfulness.adjudication import adjudicate, disputes
from study.kinds.faithfulness.ratings import RatedStep, label_title
from study.kinds.faithfulness.tasks import step_cards
from study.service.lifecycle import StudyInfo
from study.workspace.workspace import Workspace
from ui.web.components.text import show_notice, show_table, show_text
from ui.web.pages.studies import rulings, unsaved

WORDS = {True: "yes", False: "no"}


def render(workspace: Workspace, info: StudyInfo) -> None:
    study = info.name
    if not (steps := {step.item_id: step for step in disputes(workspace, study)}):
        show_notice("No raters differ on any step so far. Disagreements will be listed here.")
        return
    unsettled = [item for item, step in steps.items() if step.is_unsettled]
    listing, detail = st.columns([1, 3], gap="large")
    with listing:
        show_text(f"{len(unsettled)} of {len(steps)} to settle", "heading")
        names = {
            item: f"{number}{' (review)' * step.has_outlived_ruling}"
            for number, (item, step) in enumerate(steps.items(), 1)
        }
        at = rulings.choose_dispute(st, "Disagreement", study, names, unsettled)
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
    marks: dict[str, bool] = {}
    with st.container(horizontal=True, gap="large"):
        for label in step.contested:
            name = rulings.entry(study, step.item_id, label)
            mark = unsaved.kept_choice(
                st.radio, label_title(label), name, WORDS, step.settled(label), horizontal=True
            )
            marks |= {} if mark is None else {label: mark}
    save = partial(adjudicate, workspace, study, step.item_id, marks)
    rulings.offer_saving(study, step.item_id, step.note, save)
