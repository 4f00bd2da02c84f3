"""Start a search, a summarizer or factuality scoring, and follow it."""

from collections.abc import Callable, Sequence
from functools import partial
from html import escape
from urllib.parse import urlencode

import streamlit as st

from db.repositories import jobs
from engine.modules.backends.first_use import first_use_progress
from engine.search.settings import DEFAULT_PRESET, PRESET_MODULES
from engine.summarizers.catalog import SYSTEMS
from engine.wording import counted
from study.jobs import batch_jobs
from study.jobs.batch_jobs import BatchJob
from study.runs.browsing import RunInfo
from study.workspace.workspace import Workspace
from ui.web.components.text import show_notice, show_text
from ui.web.pages.data.messages import show_message, showing_refusals
from ui.web.pages.data.remembering import kept, mark_used, name_field, propose
from ui.web.server.resources import current_workspace

EXPLAIN, SUMMARIZE, FACTUALITY = "Explain", "Summarize", "Check facts"
_STATES = {jobs.STOPPED: "cancelled", jobs.FAILED: "failed", jobs.DONE: "finished"}

Start = Callable[..., None]


def propose_job(kind: str, corpus: str, run: str | None) -> None:
    """Fill the form in, the next time that it is drawn."""
    field = "job-target" if kind == EXPLAIN else "job-run"
    propose({"job-kind": kind, "job-corpus": corpus, field: run or ""})


def show_job_form(workspace: Workspace, corpora: Sequence[str], runs: Sequence[RunInfo]) -> None:
    st.subheader("Start a job", anchor=False)
    if not corpora:
        show_notice("Import a corpus, and you can explain, summarize or check it here.")
        return
    st.session_state.setdefault("job-kind", EXPLAIN)
    forms = {EXPLAIN: _search_form, SUMMARIZE: _summarizer_form, FACTUALITY: _factuality_form}
    kind = st.segmented_control(
        "Job",
        list(forms),
        required=True,
        label_visibility="collapsed",
        width="stretch",
        **kept("job-kind"),
    )
    with st.container(horizontal=True):
        corpus = st.selectbox("Corpus", corpora, **kept("job-corpus"))
        limit = st.number_input(
            "First documents", 1, value=None, placeholder="All", width=150, **kept("job-limit")
        )
    own = [run.name for run in runs if run.corpus == corpus and run.summaries]
    start = forms[kind or EXPLAIN](corpus, own)
    if st.button("Start", type="primary", width="stretch", disabled=start is None) and start:
        with showing_refusals():
            start(workspace, limit=limit)
            mark_used(f"job-name-{kind}")


def _search_form(corpus: str, runs: Sequence[str]) -> Start:
    with st.container(horizontal=True):
        target = st.selectbox(
            "Summaries to explain",
            ["", *runs],
            format_func=lambda run: run or "The references",
            **kept("job-target"),
        )
        presets = list(PRESET_MODULES)
        preset = st.selectbox(
            "Preset",
            presets,
            presets.index(DEFAULT_PRESET),
            help="balanced suits most work. fast is quicker and seldom fuses, best tries "
            "more steps, and paper has the paper's settings.",
            width=150,
            **kept("job-preset"),
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        named = st.container()
        top_1 = st.checkbox(
            "For a study",
            help="Takes each module's first output, so that a participant can rebuild the program.",
            width=150,
            **kept("job-top-1"),
        )
        with named:
            name = f"{target or corpus}-{'top-1' if top_1 else 'explained'}"
            run = name_field("Name of the new run", f"job-name-{EXPLAIN}", name)
    start = partial(batch_jobs.start_search, corpus=corpus, run=run, preset=preset)
    return partial(start, target=target or None, top_1=top_1)


def _summarizer_form(corpus: str, _: Sequence[str]) -> Start:
    with st.container(horizontal=True):
        system = st.selectbox(
            "System",
            list(SYSTEMS),
            format_func=lambda name: SYSTEMS[name].label,
            **kept("job-system"),
        )
        run = name_field("Name of the new run", f"job-name-{SUMMARIZE}", f"{corpus}-{system}")
    show_text(SYSTEMS[system].description, "caption")
    return partial(batch_jobs.start_summarizer, corpus=corpus, run=run, system=system)


def _factuality_form(_: str, runs: Sequence[str]) -> Start | None:
    if not runs:
        show_notice("This corpus has no run to check yet. Explain or summarize it first.")
        return None
    run = st.selectbox("Run to check", runs[::-1], **kept("job-run"))
    against_reference = st.checkbox(
        "Also score each summary against its reference", **kept("job-reference")
    )
    show_text(
        "An entailment model marks the words that the document does not support, and the steps "
        "that their inputs do not. The first job downloads it.",
        "caption",
    )
    return partial(batch_jobs.start_factuality, run=run, against_reference=against_reference)


def show_jobs(workspace: Workspace) -> None:
    listed = batch_jobs.list_jobs(workspace)
    if listed:
        st.subheader("Jobs", anchor=False)
        under_way = {job.id for job in listed if job.is_under_way}
        st.fragment(_follow, run_every=1 if under_way else None)(under_way)


def _follow(under_way: set[int]) -> None:
    workspace = current_workspace()
    listed = batch_jobs.list_jobs(workspace)
    if under_way != {job.id for job in listed if job.is_under_way}:
        st.rerun()  # The runs have changed, and so has the need to poll.
    for job in listed:
        with st.container(border=True, gap="xsmall", key=f"job-{job.id}"):
            _show_job(workspace, job)


def _show_job(workspace: Workspace, job: BatchJob) -> None:
    run = f"<b>{escape(job.run)}</b>"
    if job.done:
        run = f'<a href="./?{escape(urlencode({"run": job.run}))}">{run}</a>'
    st.html(f'<p class="entry">{run}<span>{escape(job.title)}</span></p>')
    st.progress(job.done / job.total if job.total else 0.0)
    actions = {
        "Cancel": batch_jobs.cancel if job.is_under_way else None,
        "Resume": batch_jobs.resume if job.can_resume else None,
        "Dismiss": None if job.is_under_way else batch_jobs.dismiss,
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        show_text(_status(job), "caption")
        for label, action in actions.items():
            if action:
                key = f"{label}-{job.id}"
                st.button(label, key, on_click=action, args=(workspace, job.id), type="tertiary")
    if job.is_starting and (progress := first_use_progress()):
        show_text(progress, "caption")
    if job.problem:
        show_message(job.problem, "error" if job.state == jobs.FAILED else "warning")


def _status(job: BatchJob) -> str:
    if job.state == jobs.QUEUED:
        state = "waiting its turn"
    elif job.state == jobs.DONE and job.problem:
        state = "ended with failures"
    elif job.state != jobs.RUNNING:
        state = _STATES[job.state]
    elif job.seconds_left is None:
        state = "starting"
    else:
        state = f"about {_duration(job.seconds_left)} left"
    if job.total is None:
        return state.capitalize()
    return f"{job.done:,} of {counted(job.total, 'document')} · {state}"


def _duration(seconds: float) -> str:
    if seconds < 90:
        return counted(max(1, round(seconds)), "second")
    if seconds < 90 * 60:
        return counted(round(seconds / 60), "minute")
    return f"{seconds / 3600:.1f} hours"
