"""The text to work on, and the work that was done before."""

from contextlib import suppress
from html import escape
from urllib.parse import urlencode

import streamlit as st

from engine.errors import SumprogError
from study.builder.playground import PastedText, RecentWork, recent_work, save_pasted_text
from study.demo.content import demo_articles
from ui.web.components.text import show_notice
from ui.web.pages.data.messages import showing_refusals
from ui.web.server.resources import current_workspace


def show_form() -> None:
    st.subheader("Try it on your own text", anchor=False)
    left, right = st.columns([3, 2], gap="medium")
    text = left.text_area(
        "Document",
        key="document",
        height=560,
        placeholder="Paste an English article.",
        persist_state="session",
    )
    with right:
        summary = st.text_area(
            "Summary (optional)",
            key="summary",
            height=160,
            placeholder="The summary to explain.",
            persist_state="session",
        )
        with st.container(horizontal=True):
            pressed = {
                "generate": st.button("Generate a summary", type="primary"),
                "search": st.button("Search for a program"),
                "build": st.button("Build one yourself"),
            }
        st.caption(
            "**Generate**: a model writes a program, and so a summary, from the document alone.  \n"
            "**Search**: finds the steps that lead from the document to your summary.  \n"
            "**Build**: you choose each step, and the model writes it as you go."
        )
        st.button("Use an example", type="tertiary", on_click=_use_example)
        outcome = st.container()
        _show_recent_work()
    mode = next((mode for mode, chosen in pressed.items() if chosen), None)
    if mode == "search" and not summary.strip():
        with outcome:
            show_notice("A search needs a summary to explain. Add one, or generate one.", "error")
    elif mode:
        with outcome, showing_refusals():
            key = save_pasted_text(current_workspace(), text, summary, _edited())
            st.query_params.from_dict({"sketch": key, "mode": mode})
            st.rerun()


def _edited() -> str:
    return str(st.session_state.get("edited-text", ""))


def change_text(pasted: PastedText) -> None:
    text, summary = pasted.as_typed
    st.session_state.update({"document": text, "summary": summary})
    st.session_state["edited-text"] = pasted.document.id
    st.query_params.clear()


def _use_example() -> None:
    state = st.session_state
    with suppress(SumprogError):  # What it replaces stays under Recent work.
        save_pasted_text(current_workspace(), state["document"], state["summary"], _edited())
    article = demo_articles()[0]
    st.session_state.update(
        document=" ".join(article.sentences), summary="\n".join(article.reference)
    )


def _show_recent_work() -> None:
    if listed := recent_work(current_workspace()):
        entries = "".join(map(_entry, listed))
        st.html(f'<nav class="recent" aria-label="Recent work"><b>Recent work</b>{entries}</nav>')


def _entry(work: RecentWork) -> str:
    query = {"sketch": work.key} | ({"mode": "build"} if work.is_built or work.is_copy else {})
    made = "A copy" if work.is_copy else "Pasted"
    about = f"{made}{', built on' * work.is_built} · {work.changed_at:%d %b, %H:%M} UTC"
    link = f'<a href="playground?{escape(urlencode(query))}">{escape(work.opening)}</a>'
    return f"<p>{link}<span>{about}</span></p>"
