"""A summary of the pasted text, however it was made: its figures, its files and its explanation."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from engine.metrics.facets import length_in_words
from engine.metrics.rouge import LABELS, score_summary
from engine.program.drawing import FORMATS, draw_nodes
from engine.program.notation import format_program
from engine.summarizers.catalog import NOTES
from engine.summarizers.interface import Summary
from engine.wording import counted
from study.builder.playground import PastedText, open_copy
from study.runs.exporting import program_fields, records_as_text
from ui.web.components.downloads import offer_download
from ui.web.components.program.explanation import Explanation
from ui.web.components.program.markup import page_around
from ui.web.components.program.view import WIDE_PIXELS, show_explanation
from ui.web.components.task.view import tree_builder
from ui.web.components.text import show_notice, show_text
from ui.web.components.widgets import show_model_failure
from ui.web.pages.playground.waiting import model_progress
from ui.web.server.resources import current_workspace

PIXELS_AROUND_BUILDER = 258


def show_summary(
    summary: Summary, pasted: PastedText, made_by_modules: bool = True, target: Sequence[str] = ()
) -> None:
    document, program = pasted.document, summary.program
    for note in summary.notes:
        show_notice(NOTES[note], "warning")
    shown = Explanation.of_summary(summary, document.sentences, target, made_by_modules)
    with st.container(horizontal=True, vertical_alignment="center"):
        _show_figures(summary, pasted)
        if program and st.button("Edit a copy in the builder"):
            modules = pasted.builder.fingerprint
            query = open_copy(current_workspace(), document, program, modules)
            st.query_params.from_dict(query)
            st.rerun()
        _offer_files(summary, pasted, shown)
    show_explanation(shown, document.reference, "playground")


def show_builder(pasted: PastedText) -> None:
    heading = "Rebuild your summary" if pasted.document.reference else "Build a summary"
    outputs = tree_builder(pasted.builder, heading, PIXELS_AROUND_BUILDER)
    document, program = pasted.document, outputs.program
    if not program.is_executed:
        if outputs.error:
            show_model_failure(current_workspace(), outputs.error)
        else:
            show_text(f"The model is writing. {model_progress()}", "caption")
        return
    if not program.trees:
        show_text("Finish a sentence, and its text, score and notation appear here.", "caption")
        return
    summary = Summary(program.summary(document.sentences), program)
    built, wanted = len(program.trees), len(pasted.builder.targets)
    target = document.reference if built == wanted == len(document.reference) else ()
    shown = Explanation.of_summary(summary, document.sentences, target, True)
    with st.container(gap="xsmall"):
        with st.container(key="built-summary"):
            show_text(" ".join(filter(None, summary.sentences)))
        with st.container(horizontal=True, vertical_alignment="center"):
            _show_figures(summary, pasted, [f"{built} of {wanted} sentences"] * (built < wanted))
            _offer_files(summary, pasted, shown)
    if outputs.error:
        show_model_failure(current_workspace(), outputs.error)
    show_explanation(shown, document.reference, "playground")


def _show_figures(summary: Summary, pasted: PastedText, first: Sequence[str] = ()) -> None:
    figures = [*first, counted(length_in_words(summary.sentences), "word")]
    if reference := pasted.document.reference:
        scores = score_summary(summary.sentences, reference)
        figures += [f"{LABELS[name]} {score:.1f}" for name, score in scores.items()]
        figures[-1] += " against your summary"
    program = summary.program
    notation = format_program(program) if program else "This system writes no program."
    show_text(f"{notation}\n{' · '.join(figures)}", "caption")


def _offer_files(summary: Summary, pasted: PastedText, shown: Explanation) -> None:
    with st.popover("Download"):
        for file_format in (*(FORMATS if summary.program else ()), "html", "jsonl"):
            make = partial(_file, summary, pasted, shown, file_format)
            name = f"program-{pasted.document.id}.{file_format}"
            offer_download(file_format.upper(), name, make, f"file-{file_format}", "stretch")


def _file(
    summary: Summary, pasted: PastedText, shown: Explanation, file_format: str
) -> bytes | str:
    document = pasted.document
    if file_format == "html":
        caveats = [NOTES[note] for note in summary.notes]
        return page_around(shown, caveats, WIDE_PIXELS, document.reference)
    if file_format == "jsonl":
        record = {"id": document.id, "sentences": document.sentences}
        record |= {"reference": document.reference, "summary": summary.sentences}
        fields = program_fields(summary.program, document.sentences)
        return records_as_text([record | fields], file_format)
    return draw_nodes(shown.nodes, file_format)
