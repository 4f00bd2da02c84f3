"""Studies: create one, hand out its links and watch it fill."""

import streamlit as st

from engine.errors import SumprogError
from study.participants import Participant, add_participants, list_participants
from study.simulation.protocol import SimulationProtocol, create_study, list_studies
from study.workspace.browsing import list_runs
from ui.web.resources import current_workspace
from ui.web.text import show_notice, show_text
from ui.web.widgets import choose, server_url


def render() -> None:
    existing, new = st.columns([3, 2], gap="large")
    with new:
        _show_form()
    with existing:
        st.subheader("Studies", anchor=False)
        if studies := {one.name: one for one in list_studies(current_workspace())}:
            _show_study(studies[choose("Study", list(studies), "study")])
        else:
            show_notice("There are no studies yet. Create one with the form.")


def _show_study(protocol: SimulationProtocol) -> None:
    show_text(
        f"Participants rebuild the programs of the run {protocol.run} on "
        f"{protocol.test_documents} test document(s), see {protocol.training_documents} training "
        "example(s), then rebuild the same test documents again."
    )
    st.button(
        "Add a participant link",
        on_click=add_participants,
        args=(current_workspace(), protocol.name),
    )
    _show_participants(protocol.name)


@st.fragment(run_every=5)
def _show_participants(study: str) -> None:
    participants = list_participants(current_workspace(), study)
    if not participants:
        show_notice("Nobody has a link yet. Add one, and open it to try the study yourself.")
    for participant in participants:
        progress, link, button = st.columns([2, 5, 1.2], vertical_alignment="center")
        share = participant.tasks_done / participant.tasks if participant.tasks else 0.0
        progress.progress(share, f"**{participant.label}** · {_state(participant)}")
        link.code(participant.link(server_url()), language=None)
        button.link_button("Open", participant.link(server_url()), width="stretch")


def _state(participant: Participant) -> str:
    if not participant.tasks:
        return "not started"
    if participant.tasks_done == participant.tasks:
        return "finished"
    return f"{participant.tasks_done} of {participant.tasks}"


def _show_form() -> None:
    st.subheader("New simulation study", anchor=False)
    runs = sorted(
        list_runs(current_workspace()), key=lambda run: run.settings.get("candidates") != 1
    )
    if not runs:
        show_notice(
            "A study needs a run. Make one with: sumprog search CORPUS --run NAME --candidates 1"
        )
        return
    default = SimulationProtocol(name="", run="")
    with st.form("new-study"):
        name, run = st.columns(2)
        test, training, people = st.columns(3)
        protocol = {
            "name": name.text_input("Name").strip(),
            "run": run.selectbox("Run to simulate", [one.name for one in runs]),
            "test_documents": test.number_input("Test documents", 1, value=default.test_documents),
            "training_documents": training.number_input(
                "Training examples", 1, value=default.training_documents
            ),
            "participants": people.number_input("Participants", 0, value=default.participants),
            "instructions": st.text_area("Instructions", default.instructions, height=230),
            "show_outputs": st.checkbox(
                "Show module outputs in the tests",
                help="Participants could then match the summary by trial and error.",
            ),
        }
        if st.form_submit_button("Create the study", type="primary"):
            try:
                st.session_state["choice-study"] = create_study(current_workspace(), protocol)
            except SumprogError as error:
                show_notice(str(error), "error")
