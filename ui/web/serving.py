"""The web server: Streamlit's app behind our gate, with our settings."""

import gc
import os
import socket
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import psutil
import streamlit as st
from starlette.middleware import Middleware

from engine.errors import SumprogError
from engine.validation import read_toml
from study.workspace.workspace import LOCATION_VARIABLE, Workspace
from ui.web.app import main, show_failure
from ui.web.components.task.route import OutboxRoute
from ui.web.server.access import check_address
from ui.web.server.gate import Gate
from ui.web.server.resources import current_workspace

SETTINGS = Path(__file__).with_name("streamlit.toml")
# A save lets go of the interpreter at each call to the database. Beside a page that computes, it
# would wait Python's usual 5 ms to get it back each time, and a crowd's saves would pile up.
THREAD_TURN_SECONDS = 0.0002


@asynccontextmanager
async def _lifespan(_: st.App) -> AsyncIterator[None]:
    host = st.get_option("server.address")
    try:
        check_address(current_workspace(), host)
    except SumprogError as error:
        # Only `streamlit run` gets this far with a mistake, and it would print a traceback.
        print(f"Error: {error}", file=sys.stderr, flush=True)
        os._exit(1)
    _send_without_delay()
    sys.setswitchinterval(THREAD_TURN_SECONDS)
    gc.freeze()  # What is loaded by now lives for good, and walking it would pause everyone.
    url = _url(host, st.get_option("server.port"))
    print(f"sumprog is at {url} (Ctrl-C stops it)", file=sys.stderr)
    if not st.get_option("server.headless"):
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    yield


APP_OPTIONS: dict[str, Any] = {
    "script_path": main,
    "middleware": [Middleware(Gate, outbox=OutboxRoute())],
    "lifespan": _lifespan,
    "on_script_error": show_failure,
}


def run_server(location: str | None, host: str, port: int | None, open_browser: bool) -> None:
    if location:
        os.environ[LOCATION_VARIABLE] = location
    check_address(Workspace(), host)
    current_workspace()
    # An installed package has no `.streamlit` folder, so it passes the settings itself.
    settings = dict(_flattened(read_toml(SETTINGS))) | {"server.address": host}
    if port:
        settings["server.port"] = port
    if not open_browser:
        settings["server.headless"] = True
    try:
        st.App(**APP_OPTIONS).run(config=settings)
    except OSError as error:
        raise SumprogError(f"Cannot listen on {host}: {error.strerror}. Check --host.") from None


def _send_without_delay() -> None:
    """Set TCP_NODELAY on Streamlit's listening socket, from which each connection takes it.

    Otherwise an answer's body waits some 40 ms for the browser to acknowledge its headers.
    """
    for found in psutil.Process().net_connections("tcp"):
        if found.status == psutil.CONN_LISTEN and found.fd != -1:  # Windows names no descriptor.
            with socket.fromfd(found.fd, found.family, found.type) as listener:
                listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)


def _url(host: str | None, port: int) -> str:
    name = "127.0.0.1" if host is None or host in ("0.0.0.0", "::") else host
    return f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
