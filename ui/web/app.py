"""Sends each visitor to their pages: a participant's link opens their task and nothing else."""

import logging
from pathlib import Path

import streamlit as st

from db.database import StorageError
from engine.errors import SumprogError
from study.workspace.sign_in import sign_out
from ui.web.components.signing_out import announce_sign_out, listen_for_sign_out
from ui.web.components.text import show_notice
from ui.web.pages import browse, data, participant, playground, results, studies
from ui.web.server.access import NEEDS_PASSWORD, Role, cookie_name, researcher_sessions, role_in
from ui.web.server.gate import LOGO
from ui.web.server.internals import session_id
from ui.web.server.resources import current_workspace

STYLE = f"<style>{Path(__file__).with_name('page.css').read_text(encoding='utf-8')}</style>"

logger = logging.getLogger(__name__)


def main() -> None:
    st.set_page_config("sumprog", page_icon=LOGO, layout="wide")
    st.html(STYLE)
    try:
        st.navigation(_pages(role_in(st.context.headers)), position="top").run()
    except SumprogError as error:
        if isinstance(error, StorageError):
            logger.warning("%s", error)
        show_failure(error)


def show_failure(error: Exception) -> bool:
    """Say what went wrong. Streamlit calls this for what escapes a page or a callback."""
    if isinstance(error, StorageError) and not role_in(st.context.headers).sees_everything:
        message = "The server could not save or load that. Reload this page in a minute."
    elif isinstance(error, SumprogError):
        message = str(error)
    else:
        message = (
            "Something went wrong on the server, and its log has the details. "
            "What was saved is safe. Reload this page to go on."
        )
    st.html(STYLE)
    show_notice(message, "error")
    return True


def _pages(role: Role) -> list[st.Page]:
    if role is Role.REFUSED:
        return [st.Page(_refuse, title="sumprog")]
    if participant.is_requested():
        return [st.Page(participant.render, title="Study")]
    if role is Role.VISITOR:
        return [st.Page(_ask_to_sign_in, title="sumprog")]
    if session := session_id():
        researcher_sessions.add(session)
    st.logo(LOGO, size="large")
    pages = [
        st.Page(browse.render, title="Browse", url_path="browse", default=True),
        st.Page(playground.render, title="Playground", url_path="playground"),
        st.Page(data.render, title="Data", url_path="data"),
        st.Page(studies.render, title="Studies", url_path="studies"),
        st.Page(results.render, title="Results", url_path="results"),
    ]
    if role is Role.RESEARCHER:
        listen_for_sign_out()
        pages.append(st.Page(_offer_sign_out, title="Sign out", url_path="sign-out"))
    return pages


def _refuse() -> None:
    show_notice(NEEDS_PASSWORD, "error")


def _ask_to_sign_in() -> None:
    st.html('<p class="plain notice info">You are signed out. <a href="/">Sign in</a></p>')


def _offer_sign_out() -> None:
    st.subheader("Sign out of this browser", anchor=False)
    st.caption("To sign out of every browser, change the password with `sumprog password`.")
    if st.button("Sign out", type="primary"):
        workspace = current_workspace()
        sign_out(workspace, st.context.cookies[cookie_name(workspace)])
        announce_sign_out()
