"""Studies: make one, hand out its links and watch it fill."""

from collections.abc import Sequence
from pathlib import Path

import streamlit as st

from ui.web.components.scripts import run_script
from ui.web.components.widgets import choose_view, open_view
from ui.web.pages.studies import acting, editor, overview, power, preview, questions
from ui.web.server.resources import current_workspace

VIEWS = {
    overview.VIEW: overview.render,
    editor.VIEW: editor.render,
    "Questions": questions.render,
    "Power estimate": power.render,
}
STYLE, SCRIPT = (
    Path(__file__).with_name(name).read_text(encoding="utf-8")
    for name in ("studies.css", "hurry.js")
)


def render() -> None:
    st.html(f"<style>{STYLE}</style>")
    run_script(SCRIPT)
    if not preview.render_if_open():
        view = choose_view(list(VIEWS), "view")
        acting.show_outcome()
        VIEWS[view](current_workspace())


def propose_study(run: str, document_ids: Sequence[str]) -> None:
    """Have this page open on the form of a new study of these documents."""
    # This design suits any run with programs, and any number of documents.
    design = {"kind": "faithfulness", "sample": "module"}
    editor.begin({**design, "run": run, "runs": [run], "documents": list(document_ids)})
    open_view(editor.VIEW, "view")
