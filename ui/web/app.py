"""Sends each visitor to their pages: a participant's link opens their task and nothing else."""

from pathlib import Path

import streamlit as st

from engine.errors import SumprogError
from ui.web.access import is_local_request
from ui.web.screens import browse, data, participant, playground, results, studies
from ui.web.text import show_notice

STYLE = Path(__file__).with_name("page.css")
LOGO = Path(__file__).with_name("logo.svg")


def main() -> None:
    st.set_page_config("sumprog", page_icon=str(LOGO), layout="wide")
    st.html(STYLE)
    try:
        st.navigation(_pages(), position="top").run()
    except SumprogError as error:
        show_notice(str(error), "error")


def _pages() -> list[st.Page]:
    if not is_local_request(st.context.headers, st.get_option("server.address")):
        return [st.Page(_refuse, title="sumprog")]
    if participant.is_requested():
        return [st.Page(participant.render, title="Study")]
    st.logo(str(LOGO), size="large")
    return [
        st.Page(browse.render, title="Browse", url_path="browse", default=True),
        st.Page(playground.render, title="Playground", url_path="playground"),
        st.Page(data.render, title="Data", url_path="data"),
        st.Page(studies.render, title="Studies", url_path="studies"),
        st.Page(results.render, title="Results", url_path="results"),
    ]


def _refuse() -> None:
    show_notice(
        "This server has no sign-in, so it answers only on its own machine. "
        "Start it with `sumprog serve` and open it there, at 127.0.0.1.",
        "error",
    )
