"""Downloads for researcher pages. The gate keeps their URLs behind the sign-in."""

import mimetypes
import re
from collections.abc import Callable
from typing import Literal

import streamlit as st

from engine.spreadsheets import encoding_for


def offer_download(
    label: str,
    file_name: str,
    make: Callable[[], bytes | str],
    key: str | None = None,
    width: Literal["content", "stretch"] = "content",
) -> None:
    """Show a button that saves what `make` returns. It runs on the click, outside the page."""

    def content() -> bytes:
        made, encoding = make(), encoding_for(file_name.rpartition(".")[2])
        return made.encode(encoding) if isinstance(made, str) else made

    file_name = re.sub(r'[\\/:*?"<>|]', "-", file_name)  # It may hold a name that a user gave.
    mime = mimetypes.guess_type(file_name)[0] or "application/octet-stream"
    st.download_button(label, content, file_name, mime, key, on_click="ignore", width=width)
