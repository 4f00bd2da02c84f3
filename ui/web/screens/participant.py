"""What a participant's link opens."""

import streamlit as st

from study.participants import LINK_PARAMETER, participant_with
from study.simulation.tasks import (
    AFTER,
    BEFORE,
    TRAINING,
    Example,
    Exercise,
    Introduction,
    Position,
    current_screen,
    finish_reading,
)
from study.workspace.workspace import Workspace
from ui.web.components.builder import tree_builder
from ui.web.components.program_view import show_document, show_graph, used_sentences
from ui.web.resources import current_workspace
from ui.web.text import show_text

PHASES = {BEFORE: "Before training", TRAINING: "Training", AFTER: "After training"}
STEPS = """
| Step | What it does | Example |
|---|---|---|
| **Compress** | drops words | The bridge, built in 1902, closed on Monday. → *The bridge closed.* |
| **Paraphrase** | rewords | The bridge closed on Monday. → *The bridge was shut on Monday.* |
| **Fuse** | joins two sentences | The bridge closed. + It is old. → *The old bridge closed.* |
"""


def render() -> None:
    workspace = current_workspace()
    with st.container(key="participant"):
        participant = participant_with(workspace, st.query_params[LINK_PARAMETER])
        match screen := current_screen(workspace, participant):
            case Introduction():
                _show_introduction(workspace, screen)
            case Example():
                _show_example(workspace, screen)
            case Exercise():
                tree_builder(screen.bench, _progress(screen.position), reserved_pixels=32)
            case None:
                with _reading_column():
                    st.header("Thank you", anchor=False)
                    show_text(
                        "You have finished, and every answer is saved. You can close this tab.",
                        "prose",
                    )


def _progress(position: Position) -> str:
    return f"{PHASES[position.phase]} · {position.number} of {position.count}"


def _reading_column() -> st.delta_generator.DeltaGenerator:
    column = st.columns([1, 3.6, 1])[1]
    column.space("medium")
    return column


def _show_introduction(workspace: Workspace, screen: Introduction) -> None:
    count = screen.position.count
    title, text = {
        BEFORE: ("How did the model write this summary?", screen.instructions),
        TRAINING: (
            "Now see how the model does it",
            f"The next {count} article(s) come with the model's own steps. Read each picture from "
            "left to right, and look for habits: which sentences it picks, and which steps.",
        ),
        AFTER: (
            "Guess again",
            f"You will see the first {count} article(s) again. Use what you learned to rebuild "
            "the model's steps. Your earlier answers are not shown.",
        ),
    }[screen.position.phase]
    with _reading_column():
        st.header(title, anchor=False)
        show_text(text, "prose")
        if screen.position.phase == BEFORE:
            st.markdown(STEPS)
        _continue_button(
            "Start" if screen.position.phase == BEFORE else "Continue", workspace, screen
        )


def _show_example(workspace: Workspace, screen: Example) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        show_text(_progress(screen.position), "heading")
        _continue_button("Next", workspace, screen)
    document, program = st.columns([3, 7])
    with document.container(height=660):
        show_document(screen.sentences, used_sentences(screen.program), "example")
    with program.container(height=660):
        st.caption("The model's steps, from the article (blue) to its summary (yellow)")
        show_graph(screen.program, screen.sentences, "example", columns=30)


def _continue_button(label: str, workspace: Workspace, screen: Introduction | Example) -> None:
    # Keyed by task, so that the second click of a double click cannot skip the next screen.
    key = f"continue-{screen.position.task_id}"
    st.button(
        label,
        key,
        type="primary",
        shortcut="Enter",
        on_click=finish_reading,
        args=(workspace, screen),
    )


def is_requested() -> bool:
    return LINK_PARAMETER in st.query_params
