"""Results: a study's report, its answers and its exports, and the scores of runs."""

from functools import partial

import streamlit as st

from engine.errors import SumprogError
from engine.metrics.rouge import LABELS, METRICS, SIGNATURE
from engine.metrics.tables import Table
from study.core.reporting.formats import FORMATS
from study.core.reporting.report import Report
from study.jobs.model_jobs import latest_failure
from study.runs.browsing import list_runs
from study.runs.exporting import records_as_text
from study.service.evaluation import evaluate
from study.service.exports import export_study
from study.service.lifecycle import list_studies
from study.service.study_report import build_report
from study.workspace.workspace import Workspace
from ui.web.components.downloads import offer_download
from ui.web.components.text import show_notice, show_table, show_text
from ui.web.components.widgets import choose, choose_view, show_model_failure
from ui.web.pages.results import answers
from ui.web.pages.results.report import show_report
from ui.web.server.resources import current_workspace

REPORT, ANSWERS, RUNS = "Study report", "Answers beside the model's", "Runs"
REPORT_FORMATS = {"html": "HTML", "tex": "LaTeX", "csv": "CSV", "json": "JSON"}
TABLES = {
    "answers": "Answers",
    "participants": "Participants",
    "log": "Action log",
    "workers": "Worker ids (identifying)",
}


def render() -> None:
    workspace = current_workspace()
    view = choose_view([REPORT, ANSWERS, RUNS], "view")
    if view == RUNS:
        _show_runs(workspace)
        return
    studies = list_studies(workspace)
    names = [info.name for info in studies if view == REPORT or info.protocol.kind == "simulation"]
    if not names:
        which = "studies" if view == REPORT else "simulatability studies"
        show_notice(f"There are no {which} yet. Create one on the Studies page.")
        return
    chooser, downloads = st.columns([1, 2], vertical_alignment="bottom")
    with chooser:
        study = choose("Study", names, "study")
    if view == ANSWERS:
        answers.render(workspace, study)
        return
    report = build_report(workspace, study)
    with downloads.container(horizontal=True, horizontal_alignment="right"):
        _show_downloads(workspace, report)
    is_waiting = report.kind == "simulation" and report.counts["pending"]
    if is_waiting and (failure := latest_failure(workspace)):
        show_model_failure(workspace, failure)
    if not report.sections:
        show_notice("Nobody has taken part yet. Hand out links from the Studies page.")
    show_report(report)


def _show_downloads(workspace: Workspace, report: Report) -> None:
    st.button("Refresh")
    with st.popover("Download the report"):
        for ending, label in REPORT_FORMATS.items():
            make = partial(FORMATS[ending], report)
            offer_download(label, f"{report.study}-report.{ending}", make, width="stretch")
    with st.popover("Export the data"):
        for table, title in TABLES.items():
            for column, ending in zip(st.columns(2, width=560), ("csv", "jsonl"), strict=True):
                with column:
                    make = partial(_export, workspace, report.study, table, ending)
                    label = f"{title}, {ending.upper()}"
                    name = f"{report.study}-{table}.{ending}"
                    offer_download(label, name, make, width="stretch")


def _export(workspace: Workspace, study: str, table: str, file_format: str) -> str:
    return records_as_text(export_study(workspace, study, table), file_format)


def _show_runs(workspace: Workspace) -> None:
    rows = []
    for run in list_runs(workspace):
        try:
            result = evaluate(workspace, run.name)
        except SumprogError:
            continue  # It has no references to be scored against.
        scores = (f"{result[metric]:.2f}" for metric in METRICS)
        rows.append([run.name, run.corpus, str(result["documents"]), *scores])
    if not rows:
        show_notice("No run has reference summaries yet. Start one on the Data page.")
        return
    show_table(Table(["Run", "Corpus", "Documents", *LABELS.values()], rows))
    show_text(SIGNATURE, "caption")
