"""What the two kinds of adjudication share: the choice of a dispute, and saving its ruling."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

import streamlit as st

from engine.errors import SumprogError
from ui.web.components.text import show_notice
from ui.web.pages.studies import unsaved


def choose_dispute(
    where: Any, label: str, study: str, names: Mapping[int, str], unsettled: Collection[int]
) -> int:
    """Return an item's id. It stays chosen while new answers change the list, until it is saved."""
    titles = {
        item: f"{name}: {'open' if item in unsettled else 'settled'}"
        for item, name in names.items()
    }
    first = min(unsettled or names)
    chosen: int = unsaved.kept_choice(where.selectbox, label, _choice(study), titles, first)
    unsaved.keep(_choice(study), chosen)
    return chosen


def entry(study: str, item_id: int, name: object = "") -> str:
    return f"ruling:{study}:{item_id}:{name}"


def offer_saving(study: str, item_id: int, note: str, save: Callable[[str], None]) -> None:
    """`save` takes the note."""
    note = unsaved.kept_line(st, "Note (optional)", entry(study, item_id, "note"), note)
    if st.button("Save the ruling", entry(study, item_id, "save"), type="primary"):
        try:
            save(note)
        except SumprogError as error:
            show_notice(str(error), "error")
        else:
            unsaved.forget(entry(study, item_id))
            unsaved.forget(_choice(study))
            st.rerun()


def _choice(study: str) -> str:
    return f"dispute:{study}:"
