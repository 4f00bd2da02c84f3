"""Writing and importing the questions of question-answering studies."""

import secrets
from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from engine.corpus.document import Document
from engine.errors import SumprogError
from engine.wording import counted
from study.kinds.qa.questions import (
    Pair,
    import_questions,
    read_document,
    read_questions,
    write_questions,
)
from study.runs.browsing import list_corpora
from study.workspace.workspace import Workspace
from ui.web.components.text import show_notice, show_text
from ui.web.components.widgets import as_file, choose
from ui.web.pages.studies import acting, unsaved

BLANK_ROWS = 2
BLANK = ("", "")


@dataclass(frozen=True, slots=True)
class TypedQuestions:
    """The entries for one document. A new `form` gives its widgets new keys."""

    number: int
    form: str = field(default_factory=partial(secrets.token_hex, 4))

    def names(self, row: Pair | int) -> tuple[str, str]:
        """A saved question goes by its text, so that others' additions move nothing typed."""
        name = f"{self.form}:{row if isinstance(row, int) else hash(row)}"
        return f"{name}:question", f"{name}:answer"

    def typed(self, row: Pair | int) -> Pair:
        saved = zip(self.names(row), BLANK if isinstance(row, int) else row, strict=True)
        question, answer = (unsaved.entries().get(name, text).strip() for name, text in saved)
        return question, answer

    def rows(self, saved: list[Pair]) -> list[Pair | int]:
        """Return the saved questions and the numbers of new rows, of which the last is empty."""
        count = BLANK_ROWS
        while any(self.typed(count - 1)) or unsaved.entries().keys() & self.names(count):
            count += 1
        return [*saved, *range(count)]

    def questions(self, saved: list[Pair]) -> list[Pair]:
        return list(filter(any, map(self.typed, self.rows(saved))))


def render(workspace: Workspace) -> None:
    if not (corpora := {name: size for name, size in list_corpora(workspace).items() if size}):
        show_notice("Questions are about documents. Import some on the Data page.")
        return
    choosing, writing = st.columns([1, 2], gap="large")
    with choosing:
        corpus = choose("Corpus", list(corpora), "corpus")
        size = corpora[corpus]
        label, name = f"Document, of {size:,}", f"asked:{corpus}:{size}"
        number = unsaved.kept(st.number_input, label, name, 1, min_value=1, max_value=size)
        _offer_import(workspace, corpus)
        asked = read_questions(workspace, corpus)
        total = counted(sum(map(len, asked.values())), "question")
        show_text(f"This corpus has {total} on {counted(len(asked), 'document')}.", "caption")
    with writing:
        document = read_document(workspace, corpus, number)
        by_document: dict[str, TypedQuestions] = unsaved.entries().get(
            f"typed-questions:{corpus}", {}
        )
        if document.id not in by_document:
            unsaved.keep(
                f"typed-questions:{corpus}",
                by_document := by_document | {document.id: TypedQuestions(number)},
            )
        _show_writing(
            workspace, corpus, document, asked.get(document.id, []), by_document[document.id]
        )
    if changed := sorted(
        entered.number
        for key, entered in by_document.items()
        if entered.questions(asked.get(key, [])) != asked.get(key, [])
    ):
        with choosing:
            which = "documents" if changed[1:] else "document"
            show_notice(f"Not saved yet: {which} {', '.join(map(str, changed))}.", "warning")


def _offer_import(workspace: Workspace, corpus: str) -> None:
    upload = st.file_uploader("Or import a table with the columns id, question and answer")
    if upload is not None and st.button("Import the questions"):
        try:
            with as_file(upload) as path:
                found = import_questions(workspace, path, corpus)
        except SumprogError as error:
            show_notice(str(error), "error")
        else:
            show_notice(f"Imported {counted(found.added, 'question')}.")


def _show_writing(
    workspace: Workspace,
    corpus: str,
    document: Document,
    saved: list[Pair],
    entered: TypedQuestions,
) -> None:
    show_text(f"The reference summary of {document.id}", "heading")
    if not document.reference:
        show_notice("This document has no reference summary to write questions from.")
    show_text("\n".join(document.reference), "prose")
    with st.container(border=True):
        for number, row in enumerate(entered.rows(saved), 1):
            columns, texts = st.columns([3, 2]), BLANK if isinstance(row, int) else row
            for at, title in enumerate(("Question", "Answer")):
                unsaved.kept_line(
                    columns[at], f"{title} {number}", entered.names(row)[at], texts[at]
                )
        try:
            _offer_saving(workspace, corpus, document, saved, entered)
        except SumprogError as error:
            show_notice(str(error), "error")
    st.caption("Clear a question and its answer to remove them. Existing studies keep their own.")


def _offer_saving(
    workspace: Workspace,
    corpus: str,
    document: Document,
    saved: list[Pair],
    entered: TypedQuestions,
) -> None:
    def start_afresh() -> None:
        unsaved.forget(entered.form)
        by_document = unsaved.entries()[f"typed-questions:{corpus}"]
        unsaved.keep(
            f"typed-questions:{corpus}", by_document | {document.id: TypedQuestions(entered.number)}
        )

    with st.container(horizontal=True):
        if removed := [f"“{pair[0]}”" for pair in saved if entered.typed(pair) == BLANK]:
            with st.popover("Save the questions", type="primary", key=f"asking:{entered.form}"):
                show_text(
                    "\n".join([f"This removes {counted(len(removed), 'question')}:", *removed])
                )
                saves = st.button("Remove and save", f"remove:{entered.form}")
        else:
            saves = st.button("Save the questions", f"save:{entered.form}", type="primary")
        if entered.questions(saved) != saved:
            acting.button("Discard the changes", start_afresh, type="tertiary")
    if saves:
        write_questions(workspace, corpus, document.id, entered.questions(saved))
        start_afresh()
        st.rerun()
