"""Results: a study's report, and the scores of runs."""

import io
import json
from dataclasses import asdict
from functools import partial

import streamlit as st

from engine.errors import SumprogError
from engine.metrics.rouge import LABELS, METRICS, SIGNATURE
from engine.metrics.tables import Table
from study.simulation.answers import export_study
from study.simulation.protocol import list_studies
from study.simulation.report import SimulationReport, report_table, simulation_report
from study.workspace.browsing import list_runs
from study.workspace.evaluation import evaluate
from study.workspace.exporting import write_records
from study.workspace.model_jobs import latest_failure
from study.workspace.workspace import Workspace
from ui.web.resources import current_workspace
from ui.web.text import show_notice, show_table, show_text
from ui.web.widgets import choose, show_model_failure


def render() -> None:
    workspace = current_workspace()
    st.subheader("Study results", anchor=False)
    if names := [one.name for one in list_studies(workspace)]:
        chooser, downloads = st.columns([1, 2], vertical_alignment="bottom")
        with chooser:
            report = simulation_report(workspace, choose("Study", names, "study"))
        if report.answers:
            with downloads:
                _show_downloads(workspace, report)
        _show_report(workspace, report)
    else:
        show_notice("There are no studies yet. Create one on the Studies page.")
    _show_runs(workspace)


def _show_report(workspace: Workspace, report: SimulationReport) -> None:
    if not report.answers:
        show_notice("Nobody has answered yet. Hand out links from the Studies page.")
        return
    counts = {
        "Answers": report.answers,
        "Pending": report.pending,
        "Before and after pairs": report.pairs,
        "Participants with a pair": report.participants,
        "Documents with a pair": report.documents,
    }
    for column, (label, count) in zip(st.columns(len(counts)), counts.items(), strict=True):
        column.metric(label, count, border=True)
    if report.pairs:
        show_table(report_table(report))
        show_text(
            "ROUGE of each executed program against the model's summary. The interval and p-value "
            f"resample participants and documents as crossed factors.\n{report.signature}",
            "caption",
        )
    else:
        show_notice("Scores appear once someone has answered a document before and after training.")
    for warning in report.warnings:
        show_notice(warning, "warning")
    if report.pending and (failure := latest_failure(workspace)):
        show_model_failure(workspace, failure)


def _show_downloads(workspace: Workspace, report: SimulationReport) -> None:
    with st.container(horizontal=True, horizontal_alignment="right"):
        st.button("Refresh")
        st.download_button("Report (JSON)", json.dumps(asdict(report), indent=2), "report.json")
        st.download_button(
            "Answers (CSV)", partial(_answers, workspace, report.study), "answers.csv"
        )


def _answers(workspace: Workspace, study: str) -> bytes:
    file = io.StringIO(newline="")
    write_records(export_study(workspace, study), file, "csv")
    return file.getvalue().encode("utf-8-sig")


def _show_runs(workspace: Workspace) -> None:
    rows = []
    for run in list_runs(workspace):
        try:
            result = evaluate(workspace, run.name)
        except SumprogError:
            continue
        scores = (f"{result[metric]:.2f}" for metric in METRICS)
        rows.append([run.name, run.corpus, str(result["documents"]), *scores])
    if rows:
        st.subheader("Runs against their references", anchor=False)
        show_table(Table(["Run", "Corpus", "Documents", *LABELS.values()], rows))
        show_text(SIGNATURE, "caption")
