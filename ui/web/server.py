"""Starts Streamlit with our settings. An installed package has no `.streamlit` folder."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from streamlit.web import cli

from engine.errors import SumprogError
from engine.validation import read_toml
from study.workspace.workspace import LOCATION_VARIABLE
from ui.web.access import is_loopback
from ui.web.resources import current_workspace

SETTINGS = Path(__file__).with_name("streamlit.toml")
SCRIPT = Path(__file__).parent / "entry" / "sumprog_app.py"


def run_server(location: str | None, host: str, port: int | None, open_browser: bool) -> None:
    if not is_loopback(host):
        raise SumprogError(
            f"The app has no sign-in, so it does not bind to {host}. Use --host 127.0.0.1."
        )
    if location:
        os.environ[LOCATION_VARIABLE] = location
    current_workspace()
    settings = dict(_flattened(read_toml(SETTINGS))) | {"server.address": host}
    if port:
        settings["server.port"] = port
    if not open_browser:
        settings["server.headless"] = True
    flags = [f"--{name}={value}" for name, value in settings.items()]
    cli.main(["run", str(SCRIPT), *flags], prog_name="streamlit")


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
