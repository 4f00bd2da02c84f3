"""All that we use of Streamlit beyond its public API. Check it against each new minor version."""

from collections.abc import Set
from pathlib import Path

from google.protobuf.message import DecodeError
from starlette.datastructures import MutableHeaders
from starlette.types import Message
from streamlit.delta_generator import DeltaGenerator
from streamlit.file_util import get_static_dir
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime import uploaded_file_manager
from streamlit.runtime.scriptrunner import get_script_run_ctx

Container = DeltaGenerator
UploadedFile = uploaded_file_manager.UploadedFile

STATIC_PREFIX, API_PREFIX = "/static/", "/_stcore/"
FRONT_END_PATHS = ("/_stcore/health", "/favicon.png")
HOST_CONFIG_PATH = "/_stcore/host-config"
# Streamlit's dialog about an outage would take the keyboard from a person who is typing, and no
# setting turns it off. `page.css` says it in our own words. No other site may steer the page.
HOST_CONFIG = {"blockErrorDialogs": True, "allowedOrigins": []}


def front_end_scripts() -> dict[str, Path]:
    """Return the files of Streamlit's own scripts, by the path that each is served at."""
    files = Path(get_static_dir(), "static", "js").glob("*.js")
    return {f"{STATIC_PREFIX}js/{file.name}": file for file in files}


def session_id() -> str | None:
    context = get_script_run_ctx()
    return context.session_id if context else None


def forbid_resuming(headers: MutableHeaders, sessions: Set[str]) -> None:
    """A browser names the session that it wants back among its handshake's subprotocols."""
    protocols = [name.strip() for name in headers.get("sec-websocket-protocol", "").split(",")]
    if not sessions.isdisjoint(protocols):
        headers["sec-websocket-protocol"] = protocols[0]


def is_page_use(message: Message) -> bool:
    """Streamlit would also tell anyone the git status of its folder, or clear its caches."""
    if message["type"] != "websocket.receive":
        return True
    return _from_browser(message).WhichOneof("type") in ("rerun_script", "app_heartbeat")


def is_click(message: Message) -> bool:
    """A press of a button is sent once, where other widgets' values come with every message."""
    widgets = _from_browser(message).rerun_script.widget_states.widgets
    return any(widget.trigger_value for widget in widgets)


def begins_run(message: Message) -> bool:
    return _to_browser(message).HasField("new_session")


def ends_run(message: Message) -> bool:
    """A run that calls `st.rerun` goes on in the next."""
    sent = _to_browser(message)
    goes_on = sent.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN
    return sent.HasField("script_finished") and not goes_on


def _from_browser(message: Message) -> BackMsg:
    try:
        sent: BackMsg = BackMsg.FromString(message.get("bytes") or b"")
    except DecodeError:
        return BackMsg()
    return sent


def _to_browser(message: Message) -> ForwardMsg:
    sent: ForwardMsg = ForwardMsg.FromString(message.get("bytes") or b"")
    return sent
