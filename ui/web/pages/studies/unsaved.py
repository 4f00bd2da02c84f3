"""Widgets that keep what is entered until it is saved. Streamlit's forget it once they are hidden.

Each tab has entries of its own, and a new one starts from its browser's latest. So they outlive a
reload and a lost connection too, though not the server.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeVar
from zlib import crc32

import streamlit as st

from ui.web.server.access import cookie_name
from ui.web.server.resources import current_workspace

KEY = "unsaved"
BROWSERS = 200
TYPING_PAUSE = "500ms"

T = TypeVar("T")


def entries() -> dict[str, Any]:
    if KEY not in st.session_state:
        st.session_state[KEY] = dict(_of_this_browser())
    found: dict[str, Any] = st.session_state[KEY]
    return found


def keep(name: str, value: object) -> None:
    entries()[name] = _of_this_browser()[name] = value


def forget(prefix: str) -> None:
    for kept in (entries(), _of_this_browser()):
        for name in [name for name in list(kept) if name.startswith(prefix)]:
            kept.pop(name, None)


def has_entries(prefix: str) -> bool:
    return any(name.startswith(prefix) for name in entries())


def kept(widget: Callable[..., Any], label: str, name: str, initial: T, **options: Any) -> T:
    """Show a text area, a number box or a check box."""
    shown: T = entries().get(name, initial)
    return _noted(name, shown, widget(label, value=shown, **_keeping(name), **options))


def kept_line(where: Any, label: str, name: str, initial: str = "", **options: Any) -> str:
    return kept(where.text_input, label, name, initial, live=TYPING_PAUSE, **options)


def kept_choice(
    widget: Callable[..., Any],
    label: str,
    name: str,
    titles: Mapping[Any, str],
    initial: object,
    **options: Any,
) -> Any:
    """Show a select box or radio buttons. With no `initial`, nothing is chosen at first."""
    values = list(titles)
    wanted = [entries().get(name), initial, *(values if initial is not None else ())]
    index = next((values.index(value) for value in wanted if value in titles), None)
    # The browser knows an option by its title, so new titles need a new widget.
    keeping = _keeping(name, f":{crc32(ascii([*titles.values()]).encode())}")
    chosen = widget(label, values, index, titles.__getitem__, **keeping, **options)
    return _noted(name, None if index is None else values[index], chosen)


def kept_choices(
    where: Any, label: str, name: str, values: Sequence[str], initial: Sequence[str]
) -> list[str]:
    chosen = [value for value in entries().get(name, initial) if value in values]
    return _noted(name, chosen, where.multiselect(label, values, chosen, **_keeping(name)))


def _noted(name: str, shown: T, value: T) -> T:
    """What a tab sends to a restarted server comes with no callback."""
    if value != shown:
        keep(name, value)
    return value


def _keeping(name: str, version: str = "") -> dict[str, Any]:
    """A callback still runs if the click that left the field also hides it."""
    key = f"kept:{name}{version}"
    return {"key": key, "on_change": lambda: keep(name, st.session_state[key])}


def _of_this_browser() -> dict[str, Any]:
    """A server with no password has one researcher, at its own machine."""
    name = cookie_name(current_workspace())
    return _of_browser(name, st.context.cookies.get(name, ""))


@lru_cache(BROWSERS)
def _of_browser(*cookie: str) -> dict[str, Any]:
    return {}
