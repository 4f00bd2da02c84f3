"""Asks what each column of an upload holds, and imports it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import streamlit as st

from engine.corpus.markup import Cleaner
from engine.corpus.readers.columns import DOCUMENT, ID, REFERENCE
from engine.corpus.readers.documents import document_from
from engine.corpus.readers.source import ReadOptions
from engine.wording import counted
from study.runs.importing import import_corpus, import_run
from study.runs.uploads import Preview
from study.workspace.workspace import Workspace
from ui.web.components.text import show_text
from ui.web.pages.data.messages import in_page_words, show_message
from ui.web.pages.data.pending import Imported, Pending
from ui.web.pages.data.remembering import kept, name_field
from ui.web.server.internals import Container

OnProgress = Callable[[int], object]


@dataclass(frozen=True, slots=True)
class ColumnForm:
    """`name` is the one to suggest, and `shared` has the options that both importers take."""

    workspace: Workspace
    pending: Pending
    path: Path
    preview: Preview
    name: str
    shared: dict[str, Any]

    def show_for_documents(self) -> None:
        preview, questions = self.preview, st.container()
        main_row, options_row = st.container(horizontal=True), st.container(horizontal=True)
        last_row = st.container(horizontal=True, vertical_alignment="bottom")
        with last_row:
            system_by = self._system_column()
        with main_row:
            document = self._column("Document", preview.document, "Choose a column")
            if system_by:
                guess = preview.summary
                summary = self._column("Summary of each row", guess, "Choose a column") or None
            else:
                guess, summary = ",".join(preview.references), self._references(options_row)
            key = self._column("Id", preview.id, "Make ids", must_choose=ID in preview.doubts)
        answers = {DOCUMENT: document or None, REFERENCE: system_by or summary, ID: key}
        for role, answer in answers.items():
            if answer is None and role in preview.doubts:
                with questions:
                    show_message(preview.doubts[role], "warning")
        taken = (document, summary, *(summary or "").split(","), key, system_by)
        with last_row:
            systems = self._systems([name for name in preview.columns if name not in taken])
            hint = "A new corpus, or one to add documents or references to."
            corpus = name_field("Corpus name", self.pending.key("corpus"), self.name, hint)
            is_ready = document and summary is not None and key is not None
            clicked = st.button("Import", type="primary", disabled=not is_ready)
        with options_row:
            reading = self._reading_choices()
            alternatives = st.checkbox(
                "Lists are alternative references",
                help="Otherwise a list is one reference's sentences.",
                **self.pending.kept("alternatives"),
            )
        if not is_ready:
            return
        # A guess is not passed on as a choice, since other files may name their columns otherwise.
        choices: dict[str, Any] = {
            "document_column": _choice(document, preview.document),
            "summary_column": _choice(summary, guess),
            "id_column": _choice(key, preview.id),
            "system_by": system_by,
            "references_are_alternatives": alternatives,
        }
        options = ReadOptions(
            **choices, split_lists=reading["split_lists"], cleaner=Cleaner(reading["keep_markup"])
        )
        if system_by and summary:
            options = replace(options, summary_column=None, system_columns=(summary, *systems))
        _show_first_document(preview, options)

        def work(on_progress: OnProgress) -> Imported:
            report = import_corpus(
                self.workspace,
                [self.path],
                corpus,
                systems={f"{corpus}-{column}": column for column in systems},
                on_progress=on_progress,
                **choices | reading | self.shared,
            )
            what = f"{counted(report.added, 'document')} into the corpus {corpus}"
            return Imported(report, what, corpus, next(iter(report.runs), None))

        if clicked:
            self.pending.finish(work)

    def show_for_summaries(self, corpora: Sequence[str], in_order: bool) -> None:
        preview = self.preview
        guess = None if preview.is_summary_in_doubt else preview.summary
        key = system_by = None
        with st.container(horizontal=True):
            summary = self._column("Summary", guess, "Choose a column")
            if not in_order:
                key = self._column("Id", preview.id, "None", must_choose=ID in preview.doubts)
                system_by = self._system_column()
        with st.container(horizontal=True):
            reading = self._reading_choices()
        with st.container(horizontal=True, vertical_alignment="bottom"):
            corpus = st.selectbox("Corpus that was summarized", corpora, **kept("upload-corpus"))
            run = name_field("Name of the imported run", self.pending.key("run"), self.name)
            is_ready = (summary or preview.has_programs) and (in_order or key is not None)
            clicked = st.button("Import", type="primary", disabled=not is_ready)

        def work(on_progress: OnProgress) -> Imported:
            report = import_run(
                self.workspace,
                self.path,
                corpus,
                run,
                summary_column=_choice(summary, guess),
                system_by=system_by,
                id_column=_choice(key, preview.id),
                in_order=in_order,
                on_progress=on_progress,
                **reading | self.shared,
            )
            into = counted(len(report.runs), "run") if system_by else f"the run {run}"
            what = f"{counted(report.added, 'summary', 'summaries')} into {into}"
            return Imported(
                report, what, corpus, next(iter(report.runs), None) if system_by else run
            )

        if clicked:
            self.pending.finish(work)

    def _kept(self, name: str) -> dict[str, Any]:
        """Other columns, as another sheet has, get new guesses."""
        return self.pending.kept(f"{name}-{hash(tuple(self.preview.columns))}")

    def _column(
        self, label: str, guess: str | None, otherwise: str, must_choose: bool = False
    ) -> str | None:
        """Offer the columns, and a first entry for none of them. None: nothing is chosen yet."""
        options = ["", *self.preview.columns]
        return st.selectbox(
            label,
            options,
            None if must_choose else options.index(guess or ""),
            lambda choice: choice or otherwise,
            placeholder="Choose a column",
            **self._kept(f"{label}-{otherwise}"),
        )

    def _references(self, options_row: Container) -> str | None:
        """Return the columns with commas between them, or None while it is in doubt."""
        is_open = REFERENCE in self.preview.doubts
        chosen = st.multiselect(
            "Reference summaries",
            self.preview.columns,
            self.preview.references,
            placeholder="Choose a column" if is_open else "None",
            **self._kept("references"),
        )
        if is_open and not chosen:
            return "" if options_row.checkbox("No reference", **self._kept("none")) else None
        return ",".join(chosen)

    def _systems(self, others: Sequence[str]) -> list[str]:
        return st.multiselect(
            "Systems' summaries",
            others,
            placeholder="Choose columns" if others else "No other columns",
            disabled=not others,
            help="Each column becomes a run that you can score and explain.",
            **self._kept("systems"),
        )

    def _system_column(self) -> str | None:
        chosen = st.selectbox(
            "System of each row",
            ["", *self.preview.columns],
            format_func=lambda choice: choice or "None",
            help="For a file with a row for each system: the column that names it. "
            "Each gets a run.",
            **self._kept("system-by"),
        )
        return chosen or None

    def _reading_choices(self) -> dict[str, Any]:
        return {
            "keep_markup": st.checkbox(
                "Keep markup",
                help="Sentence tags, Treebank brackets and Markdown then count as text.",
                **self.pending.kept("keep-markup"),
            ),
            "split_lists": st.checkbox(
                "Split lists",
                help="For lists of paragraphs or articles, rather than of sentences.",
                **self.pending.kept("split-lists"),
            ),
        }


def _show_first_document(preview: Preview, options: ReadOptions) -> None:
    first = document_from(preview.rows[0], options)
    summary = f"a reference of {len(first.reference)}" if first.reference else "no reference"
    if first.other_references:
        summary = f"{len(first.references)} references"
    sentences = counted(len(first.sentences), "sentence")
    lines = [f"The first document, {first.id}, has {sentences} and {summary}."]
    if options.cleaner.removed:
        lines.append(f"Markup to remove: {', '.join(options.cleaner.removed)}.")
    show_text(in_page_words(" ".join([*lines, *options.assumed])), "caption")


def _choice(chosen: str | None, guess: str | None) -> str | None:
    return None if chosen and chosen == guess else chosen or ""
