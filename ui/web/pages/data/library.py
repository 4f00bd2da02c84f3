"""The corpora and their runs, to open, download, rename or delete."""

from collections.abc import Mapping, Sequence
from html import escape
from urllib.parse import urlencode

import streamlit as st

from db.repositories.runs import EXPLAINING_SYSTEMS
from engine.wording import counted
from study.runs import import_store, managing, searching
from study.runs.browsing import RunInfo
from ui.web.components.text import show_notice, show_text
from ui.web.pages.data.jobs import EXPLAIN, propose_job
from ui.web.pages.data.manage import open_manage_dialog
from ui.web.server.internals import Container


def show_library(corpora: Mapping[str, int], runs: Sequence[RunInfo]) -> None:
    st.subheader("Corpora and runs", anchor=False)
    if not corpora:
        show_notice("There are no corpora yet. Drop a file above to import one.")
    for number, (corpus, documents) in reversed(list(enumerate(corpora.items()))):
        with st.container(border=True, gap="xsmall"):
            with _row(f"corpus-row-{number}"):
                count = counted(documents, "document")
                st.html(f'<p class="entry corpus"><b>{escape(corpus)}</b><span>{count}</span></p>')
                _offer_managing("corpus", corpus)
            own = {at: run for at, run in enumerate(runs) if run.corpus == corpus}
            for at, run in own.items():
                with _row(f"run-row-{at}"):
                    _show_run(run)
            if not own:
                show_text("No runs yet. Start a job to explain or summarize it.", "caption")


def _row(key: str) -> Container:
    return st.container(horizontal=True, vertical_alignment="center", key=key)


def _show_run(run: RunInfo) -> None:
    link = f'<a href="./?{escape(urlencode({"run": run.name}))}"><b>{escape(run.name)}</b></a>'
    about = f"{counted(run.summaries, 'summary', 'summaries')} · {_origin(run)}"
    st.html(f'<p class="entry">{link}<span>{escape(about)}</span></p>')
    if run.fingerprint is None and run.summaries and run.system not in EXPLAINING_SYSTEMS:
        st.button(
            "Explain",
            key=f"explain-{run.name}",
            type="tertiary",
            icon=":material/account_tree:",
            on_click=propose_job,
            args=(EXPLAIN, run.corpus, run.name),
        )
    _offer_managing("run", run.name)


def _origin(run: RunInfo) -> str:
    origin = "search for the references" if run.system == searching.SYSTEM else run.system
    if run.explains:
        origin = f"reconstruction of {run.explains}"
    return f"{origin}, imported" if import_store.SYSTEM in run.settings else origin


def _offer_managing(kind: managing.Kind, name: str) -> None:
    st.button(
        "Manage",
        key=f"manage-{kind}-{name}",
        type="tertiary",
        icon=":material/tune:",
        on_click=open_manage_dialog,
        args=(kind, name),
    )
