"""Browse: a run's documents, and how the summary of the chosen one was put together."""

import re
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from db.database import StorageError
from engine.errors import SumprogError
from study.builder.playground import open_copy
from study.runs import exploring
from study.runs.browsing import RunInfo, list_runs, read_output, run_info
from study.workspace.workspace import Workspace
from ui.web.components.explorer import regions
from ui.web.components.explorer.view import FILTERS, View
from ui.web.components.outbox.transport import Receipt, received, show_connected
from ui.web.components.program.markup import PROGRAM_SCRIPT, PROGRAM_STYLE, program_file
from ui.web.components.text import show_notice
from ui.web.pages.data.jobs import EXPLAIN, FACTUALITY, propose_job
from ui.web.pages.studies import propose_study
from ui.web.server.resources import current_workspace

KEY = "explorer"
BOTH_NOTES = "This note was also changed in another browser, so it now holds both texts."


@dataclass(slots=True)
class _Answer:
    view: View
    notice: str = ""
    receipt: Receipt = field(default_factory=Receipt)
    files: dict[str, dict[str, str]] = field(default_factory=dict)
    addresses: dict[str, str] = field(default_factory=dict)


def render() -> None:
    workspace = current_workspace()
    runs = {run.name: run for run in list_runs(workspace) if run.summaries}
    if not runs:
        show_notice("There are no runs yet. Upload documents and start one on the Data page.")
        return
    answer = _answer(workspace, runs)
    view, html = regions.fill(workspace, runs, answer.view, answer.notice)
    if st.query_params.to_dict() != view.parameters():
        st.query_params.from_dict(view.parameters())
    by_action = {"files": answer.files, "addresses": answer.addresses}
    show_connected(
        KEY,
        {"view": view.parameters(), "regions": html, **by_action},
        answer.receipt,
        html="explorer/explorer.html",
        css=(*PROGRAM_STYLE, "explorer/explorer.css"),
        js=(*PROGRAM_SCRIPT, "explorer/explorer.js"),
    )


def _answer(workspace: Workspace, runs: Mapping[str, RunInfo]) -> _Answer:
    """Apply what the browser asks for or, if it asks for nothing, read the view from the URL."""
    message = received(KEY, outbox=KEY)
    asked = View.of(message.view or st.query_params.to_dict())
    answer = _Answer(regions.settled(asked, runs), regions.why_unsettled(asked, runs))
    if asked.run and asked.run not in runs:
        answer.view = View(run=answer.view.run)
    with answer.receipt.until_storage_fails():
        for action in message.actions:
            try:
                _apply(workspace, action, answer)
                answer.receipt.add(action)
            except StorageError:
                raise
            except SumprogError as error:
                answer.notice = str(error)
                answer.receipt.add(action, answer.notice)
            answer.view = regions.settled(answer.view, runs)
    return answer


def _apply(workspace: Workspace, action: Mapping[str, Any], answer: _Answer) -> None:
    view = answer.view
    match action:
        case {"kind": "set", "value": {"run": str(run)}}:
            is_same_corpus = run_info(workspace, run).corpus == run_info(workspace, view.run).corpus
            versus = view.run if run == view.versus else view.versus
            answer.view = view.changed(run=run, versus=versus) if is_same_corpus else View(run=run)
        case {"kind": "set", "value": dict(changes)}:
            answer.view = view.changed(**changes)
        case {"kind": "clear"}:
            changes = dict.fromkeys(FILTERS, "") | action.get("value", {})
            answer.view = view.changed(**changes)
        case {"kind": "move", "value": 1 | -1 as by}:
            answer.view = regions.moved(workspace, view.changed(overview=False), by)
        case {"kind": "bookmark", "run": run, "document": document, "value": bool(value)}:
            exploring.annotate(workspace, run, document, bookmarked=value)
        case {"kind": "note", "run": run, "document": document, "value": str(note)}:
            replacing = action.get("replacing")
            if exploring.annotate(workspace, run, document, note=note, replacing=replacing):
                answer.notice = BOTH_NOTES
        case {"kind": "edit", "run": run, "document": document}:
            output = read_output(workspace, run, document)
            if output.program:
                modules = run_info(workspace, run).fingerprint
                query = open_copy(
                    workspace, output.document, output.program, modules, output.target
                )
                answer.addresses[action["id"]] = f"playground?{urlencode(query)}"
        case {"kind": "explain" | "check" as job}:
            corpus = run_info(workspace, view.run).corpus
            propose_job(EXPLAIN if job == "explain" else FACTUALITY, corpus, view.run)
            answer.addresses[action["id"]] = "data"
        case {"kind": "study"}:
            chosen = exploring.selected_documents(workspace, view.run, view.selection())
            propose_study(view.run, chosen)
            answer.addresses[action["id"]] = "studies"
        case {"kind": "download", "run": run, "document": document, "value": str(file_format)}:
            found = exploring.inspect(workspace, run, document)
            content = program_file(run_info(workspace, run), found, file_format)
            stem = re.sub(r"[^\w-]+", "_", f"{run}-{document}")[:100]
            file = {"name": f"{stem}.{file_format}", "content": b64encode(content).decode()}
            answer.files[action["id"]] = file
