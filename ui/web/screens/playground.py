"""Playground: paste a document, then search for a program or build one."""

import streamlit as st

from engine.errors import SumprogError
from engine.metrics.rouge import LABELS, score_summary
from engine.program.notation import format_program
from engine.program.tree import Program
from study.demo.content import demo_articles
from study.playground import Sketch, create_sketch, open_sketch
from ui.web.components.builder import tree_builder
from ui.web.components.program_view import show_program, show_summaries
from ui.web.resources import current_workspace
from ui.web.text import show_notice, show_text
from ui.web.widgets import show_model_failure

MODES = {"search": "Searched program", "build": "Build your own"}
FIRST_USE = "The first use downloads and prepares the model (560 MB), which takes a few minutes."


def render() -> None:
    sketch = open_sketch(current_workspace(), st.query_params.get("sketch", ""))
    if sketch is None:
        _show_form()
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("← Change the text", on_click=_edit, args=(sketch,))
        mode = _choose_mode() if sketch.document.reference else "build"
    if mode == "search":
        _show_search(sketch)
    else:
        _show_builder(sketch)


def _show_form() -> None:
    st.subheader("Try it on your own text", anchor=False)
    left, right = st.columns([3, 2], gap="medium")
    text = left.text_area(
        "Document", key="document", height=500, placeholder="Paste an English article."
    )
    with right:
        summary = st.text_area(
            "Summary (optional)", key="summary", height=200, placeholder="The summary to explain."
        )
        with st.container(horizontal=True):
            search = st.button("Search for a program", type="primary")
            build = st.button("Build one yourself")
            st.button("Use an example", type="tertiary", on_click=_use_example)
        st.caption(
            "A search finds the steps that lead from the document to the summary. "
            "In the builder you choose each step, and the model writes it as you go."
        )
        if search and not summary.strip():
            show_notice(
                "A search needs a summary to explain. Add one, or build a program.", "error"
            )
        elif search or build:
            key = create_sketch(current_workspace(), text, summary)
            st.query_params.update(sketch=key, mode="search" if search else "build")
            st.rerun()


def _use_example() -> None:
    article = demo_articles()[0]
    st.session_state.update(
        document=" ".join(article.sentences), summary="\n".join(article.reference)
    )


def _edit(sketch: Sketch) -> None:
    document = sketch.document
    st.session_state.update(
        document="\n".join(document.sentences), summary="\n".join(document.reference)
    )
    st.query_params.clear()


def _choose_mode() -> str:
    if "mode" not in st.session_state:
        st.session_state["mode"] = "build" if st.query_params.get("mode") == "build" else "search"
    mode = st.segmented_control(
        "Mode",
        MODES,
        format_func=MODES.__getitem__,
        key="mode",
        required=True,
        label_visibility="collapsed",
    )
    st.query_params["mode"] = mode or "search"
    return st.query_params["mode"]


def _show_search(sketch: Sketch) -> None:
    try:
        program = sketch.searched_program()
    except SumprogError as error:
        show_model_failure(current_workspace(), str(error))
        return
    if program is None:
        show_notice(f"Searching, which takes a few seconds. {FIRST_USE}")
        _wait_for_search(sketch)
    else:
        _show_found(program, sketch)


@st.fragment(run_every=0.5)
def _wait_for_search(sketch: Sketch) -> None:
    current_workspace()
    try:
        finished = sketch.searched_program() is not None
    except SumprogError:
        finished = True
    if finished:
        st.rerun()


def _show_found(program: Program, sketch: Sketch) -> None:
    document = sketch.document
    summary = program.summary(document.sentences)
    scores = score_summary(summary, document.reference)
    show_summaries(summary, document.reference, "playground")
    show_program(program, document.sentences, "playground", columns=50)
    figures = " · ".join(f"{LABELS[name]} {score:.1f}" for name, score in scores.items())
    show_text(f"{format_program(program)}\n{figures}", "caption")


def _show_builder(sketch: Sketch) -> None:
    outputs = tree_builder(sketch.bench, "Playground", reserved_pixels=160)
    if outputs.error:
        show_model_failure(current_workspace(), outputs.error)
    elif outputs.waiting:
        show_text(f"The model is writing. {FIRST_USE}", "caption")
