"""Small widgets that several pages use."""

from collections.abc import Sequence
from urllib.parse import urlsplit

import streamlit as st

from study.workspace.model_jobs import retry_failed
from study.workspace.workspace import Workspace
from ui.web.text import show_notice


def choose(label: str, options: Sequence[str], parameter: str) -> str:
    """Show a select box whose choice the URL keeps."""
    key = f"choice-{parameter}"
    if st.session_state.get(key) not in options:
        wanted = st.query_params.get(parameter)
        st.session_state[key] = wanted if wanted in options else options[0]
    chosen: str = st.selectbox(label, options, key=key)
    st.query_params[parameter] = chosen
    return chosen


def show_model_failure(workspace: Workspace, message: str) -> None:
    show_notice(message, "error")
    st.button("Try again", on_click=retry_failed, args=(workspace,))


def server_url() -> str:
    parts = urlsplit(st.context.url or "")
    return f"{parts.scheme}://{parts.netloc}"
