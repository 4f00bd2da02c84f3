"""An upload on its way to being imported, and the choices that were made for it."""

import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import streamlit as st

from engine.wording import counted
from study.runs.import_report import ImportReport
from study.runs.uploads import Upload
from ui.web.pages.data.remembering import kept


class Imported(NamedTuple):
    """`run` is the one to propose explaining."""

    report: ImportReport
    what: str
    corpus: str
    run: str | None


@dataclass(slots=True)
class Pending:
    """Choices are kept under `id`, so each import starts from its own guesses."""

    upload: Upload | None = None
    imported: Imported | None = None
    id: str = field(default_factory=lambda: secrets.token_hex(4))
    lock: threading.Lock = field(default_factory=threading.Lock)

    def key(self, name: str) -> str:
        return f"upload-{self.id}-{name}"

    def kept(self, name: str) -> dict[str, Any]:
        return kept(self.key(name))

    def finish(self, work: Callable[[Callable[[int], object]], Imported]) -> None:
        """Import once. A second click starts the page anew while the first is still at work."""
        status = st.empty()
        with st.spinner("Importing"), self.lock:
            if self.imported is None:
                self.imported = work(lambda count: status.caption(f"Read {counted(count, 'row')}"))
        st.rerun()
