"""Data: import files, start work on them, and look after corpora and runs."""

from pathlib import Path

import streamlit as st

from study.runs.browsing import list_corpora, list_runs
from ui.web.pages.data.jobs import show_job_form, show_jobs
from ui.web.pages.data.library import show_library
from ui.web.pages.data.manage import show_manage_dialog
from ui.web.pages.data.remembering import take_proposal
from ui.web.pages.data.upload import show_upload
from ui.web.server.resources import current_workspace

STYLE = f"<style>{Path(__file__).with_name('data.css').read_text(encoding='utf-8')}</style>"


def render() -> None:
    workspace = current_workspace()
    corpora, runs = list_corpora(workspace), list_runs(workspace)
    st.html(STYLE)
    take_proposal()
    contents, work = st.columns([8, 5], gap="large")
    with contents:
        with st.container():
            show_upload(workspace, list(reversed(corpora)))
        show_library(corpora, runs)
    with work:
        with st.container():
            show_job_form(workspace, list(reversed(corpora)), runs)
        show_jobs(workspace)
    show_manage_dialog(workspace, {"corpus": list(corpora), "run": [run.name for run in runs]})
