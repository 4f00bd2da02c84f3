"""A power estimate, to choose how many people to recruit."""

from itertools import count

import streamlit as st

from engine.errors import SumprogError
from engine.metrics.tables import Table
from study.kinds.simulation.power import PowerSettings, estimate_power
from study.workspace.workspace import Workspace
from ui.web.components.text import show_notice, show_table, show_text
from ui.web.pages.studies import acting, unsaved

ESTIMATE = "power:estimate"
DESIGNS = {
    "controlled": "Simulatability, controlled",
    "paper": "Simulatability, the paper's design",
    "qa": "Question answering, two systems",
}
NUMBERS = {
    "people": "People, in all arms",
    "documents": "Documents a test set",
    "effect": "Effect, in points",
    "person_sd": "SD of people's levels",
    "document_sd": "SD of documents' levels",
    "noise_sd": "SD of one answer's noise",
    "person_effect_sd": "SD of people's gains",
    "document_effect_sd": "SD of the effect by document",
    "studies": "Studies to simulate",
}


def render(_: Workspace) -> None:
    asking, answering = st.columns([3, 2], gap="large")
    with asking.container(border=True):
        values = {
            "design": unsaved.kept_choice(st.selectbox, "Design", "power:design", DESIGNS, "")
        }
        columns, defaults = st.columns(3), PowerSettings()
        for at, (name, label) in enumerate(NUMBERS.items()):
            box = columns[at % 3].number_input
            values[name] = unsaved.kept(box, label, f"power:{name}", getattr(defaults, name))
        is_asked = st.button("Estimate", type="primary")
    with answering:
        show_text(
            "This simulates whole studies and runs the report's own test on each: once with no "
            "effect, and once with the effect that you hope to find. The spreads that it starts "
            "with are guesses, so take yours from a pilot. A power of 80% is the usual aim."
        )
        if is_asked:
            try:
                settings = acting.checked_form(PowerSettings, values, NUMBERS)
                unsaved.keep(ESTIMATE, (values, _estimate(settings)))
            except SumprogError as error:
                show_notice(str(error), "error")
        asked_for, table = unsaved.entries().get(ESTIMATE, (None, None))
        if asked_for == values:
            show_table(table)


def _estimate(settings: PowerSettings) -> Table:
    bar, done = st.progress(0.0), count(1)
    found = estimate_power(settings, lambda: bar.progress(next(done) / (2 * settings.studies)))
    bar.empty()
    return found.table()
