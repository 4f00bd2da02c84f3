"""Small widgets that several pages use."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import streamlit as st

from engine.errors import SumprogError
from engine.files import explaining_failure
from study.jobs.model_jobs import retry_failed
from study.workspace.workspace import Workspace
from ui.web.components.text import show_notice
from ui.web.server.internals import UploadedFile


def choose(label: str, options: Sequence[str], parameter: str) -> str:
    """Show a select box whose choice the URL keeps."""
    st.query_params[parameter] = chosen = selected(label, options, parameter)
    return chosen


def selected(label: str, options: Sequence[str], parameter: str) -> str:
    """Show a select box whose choice outlives a visit to another view or page."""
    chosen = st.selectbox(label, options, key=_prepared(options, parameter))
    st.session_state[f"last-{parameter}"] = chosen
    return chosen


def choose_view(options: Sequence[str], parameter: str) -> str:
    """Show a row of views, of which only the chosen one is built. The URL keeps the choice."""
    key = _prepared(options, parameter)
    chosen = st.segmented_control(
        "View", options, key=key, required=True, label_visibility="collapsed"
    )
    st.query_params[parameter] = chosen = chosen or options[0]
    return chosen


def open_view(option: str, parameter: str) -> None:
    """Make this the choice of the select box or row of views, the next time that it is shown."""
    st.session_state[f"wanted-{parameter}"] = option


def _prepared(options: Sequence[str], parameter: str) -> str:
    key = f"choice-{parameter}"
    wanted = st.session_state.pop(f"wanted-{parameter}", None)
    last = st.session_state.get(f"last-{parameter}")
    known = (wanted, st.session_state.get(key), st.query_params.get(parameter), last, options[0])
    st.session_state[key] = next(choice for choice in known if choice in options)
    return key


@contextmanager
def as_file(upload: UploadedFile) -> Iterator[Path]:
    """Yield an upload as a file of the same name, which messages give without its folder."""
    with TemporaryDirectory() as folder:
        path = Path(folder, Path(upload.name).name)
        with explaining_failure("Cannot put the upload in the temporary folder"):
            path.write_bytes(upload.getvalue())
        try:
            yield path
        except SumprogError as error:
            raise SumprogError(str(error).replace(str(path), path.name)) from None


def show_model_failure(workspace: Workspace, message: str) -> None:
    show_notice(message, "error")
    st.button("Try again", on_click=retry_failed, args=(workspace,))


def server_url() -> str:
    parts = urlsplit(st.context.url or "")
    return f"{parts.scheme}://{parts.netloc}"
