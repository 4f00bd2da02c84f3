"""Browse: a run's documents, and the program of the chosen one."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from db.repositories.runs import Output
from engine.metrics.rouge import LABELS
from engine.program.drawing import draw
from engine.program.notation import format_program
from study.workspace.browsing import list_runs, read_run
from ui.web.components.program_view import show_document, show_program, show_summaries
from ui.web.resources import current_workspace
from ui.web.text import show_notice, show_text
from ui.web.widgets import choose


def render() -> None:
    workspace = current_workspace()
    runs = {run.name: run for run in list_runs(workspace) if run.summaries}
    if not runs:
        show_notice("There are no runs yet. Make one with: sumprog search CORPUS --run NAME")
        return
    table, detail = st.columns([1, 3.3], gap="medium")
    with table:
        run = runs[choose("Run", list(runs), "run")]
        wanted = st.text_input(
            "Filter", placeholder="Filter by any word", label_visibility="collapsed"
        )
        outputs = [
            one
            for one in read_run(workspace, run.name)
            if wanted.casefold() in repr(one).casefold()
        ]
        chosen = _choose_output(outputs, f"{run.name}:{wanted}") if outputs else None
        show_text(f"{len(outputs)} of {run.summaries} documents. {run.corpus_note}", "caption")
    with detail:
        if chosen:
            _show_output(chosen)
        else:
            show_notice("No document matches. Shorten or clear the filter.")


def _choose_output(outputs: Sequence[Output], key: str) -> Output:
    ids = [output.document.id for output in outputs]
    event = st.dataframe(
        {"Document": ids, "R-2": [output.scores.get("rouge2") for output in outputs]},
        column_config={"R-2": st.column_config.NumberColumn(format="%.1f", width=55)},
        hide_index=True,
        height=490,
        on_select="rerun",
        selection_mode="single-cell",
        key=f"documents:{key}",
    )
    if cells := event["selection"]["cells"]:
        st.query_params["document"] = ids[cells[0][0]]
    wanted = st.query_params.get("document")
    return outputs[ids.index(wanted) if wanted in ids else 0]


def _show_output(output: Output) -> None:
    document = output.document
    with st.container(horizontal=True, vertical_alignment="center"):
        show_text(document.id, "heading")
        scores = " · ".join(
            f"{LABELS[name]} **{score:.1f}**" for name, score in output.scores.items()
        )
        st.markdown(scores or "No reference to score against", width="content")
        if output.program:
            with st.popover("Download"):
                for kind in ("svg", "pdf", "png"):
                    drawing = partial(draw, output.program, document.sentences, kind)
                    st.download_button(kind.upper(), drawing, f"program.{kind}", width="stretch")
    show_summaries(output.summary, document.reference, "browse")
    if output.program:
        show_program(output.program, document.sentences, "browse", columns=36)
        show_text(format_program(output.program), "caption")
    else:
        show_document(document.sentences, (), "browse")
