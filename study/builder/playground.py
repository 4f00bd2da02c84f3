"""The playground: a pasted text, to search, generate or build a program for."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy.orm import Session

from db.repositories import drafts, pasted_texts
from db.repositories.steps import keep_module_set, kept_arities
from db.tables.drafts import ActionRow, PastedTextRow
from engine.corpus.document import Document
from engine.corpus.readers.rows import within_limits
from engine.corpus.sentences import split_sentences
from engine.errors import SumprogError
from engine.modules.module_set import load_module_set
from engine.program.serial import program_from_json
from engine.program.tree import Program
from engine.search.settings import DEFAULT_PRESET, PRESET_MODULES, search_settings
from engine.summarizers.catalog import SYSTEMS
from engine.summarizers.interface import Summary
from study.builder.builder import Builder
from study.builder.draft import Draft
from study.builder.rebuilding import actions_for
from study.jobs.generating import generation_payload, summary_from_json
from study.jobs.model_jobs import Work, ask_now, search_of
from study.workspace.workspace import Workspace

TREES_WITHOUT_SUMMARY = 3
MAX_SUMMARY_SENTENCES = 12
RECENT_TEXTS = 30


@dataclass(frozen=True, slots=True)
class PastedText:
    document: Document
    builder: Builder

    @property
    def as_typed(self) -> tuple[str, str]:
        """The document and the summary, as the form shows them to be changed."""
        return "\n".join(self.document.sentences), "\n".join(self.document.reference)

    def searched_program(self) -> Program | None:
        """Return the program that the worker found, or None while it is still searching."""
        result = self._result(search_of(self.document, search_settings(), self.builder.fingerprint))
        return program_from_json(result["program"]) if result else None

    def systems(self) -> list[str]:
        """Return the systems that can summarize this text. An oracle needs a summary."""
        has_summary = bool(self.document.reference)
        return [
            name for name, system in SYSTEMS.items() if has_summary or not system.needs_reference
        ]

    def generated(self, system: str) -> Summary | None:
        """Return the system's summary, or None while the worker is still writing it."""
        payload = generation_payload(self.document, system, self.builder.fingerprint)
        result = self._result(Work("generate", payload))
        return summary_from_json(result) if result else None

    def _result(self, work: Work) -> dict[str, Any] | None:
        job = ask_now(self.builder.workspace, work)
        if job.error:
            raise SumprogError(job.error)
        return job.result


@dataclass(frozen=True, slots=True)
class RecentWork:
    key: str
    opening: str
    changed_at: datetime
    is_copy: bool
    is_built: bool


def recent_work(workspace: Workspace) -> list[RecentWork]:
    with workspace.database.read() as session:
        return [
            RecentWork(row.draft.key, row.sentences[0][:200], changed_at, bool(copied), bool(own))
            for row, changed_at, copied, own in pasted_texts.recent(session, RECENT_TEXTS)
        ]


def save_pasted_text(workspace: Workspace, text: str, summary: str, edited: str = "") -> str:
    """Store the texts, and return the key that opens them again.

    Texts that are those of the key `edited`, or were pasted lately, open what was built there.
    """
    if (before := open_pasted_text(workspace, edited)) and before.as_typed == (text, summary):
        return edited
    sentences = within_limits(split_sentences(text), "The document")
    targets = within_limits(split_sentences(summary), "The summary")
    if not sentences:
        raise SumprogError("Paste a document first.")
    if len(targets) > MAX_SUMMARY_SENTENCES:
        raise SumprogError(f"A summary here is limited to {MAX_SUMMARY_SENTENCES} sentences.")
    with workspace.database.write() as session:
        new = _pasted_text(session, sentences, targets, None)
        for earlier in _recent_like(session, new):
            if not earlier.copied_actions:
                return earlier.row.draft.key
        return _add(session, new, [])


def open_copy(
    workspace: Workspace,
    document: Document,
    program: Program,
    fingerprint: str | None,
    explained: Sequence[str] = (),
) -> dict[str, str]:
    """Start a pasted text whose builder holds `program`, word for word. Return its query.

    Its summary is what the program `explained`, or else the document's reference. With no
    `fingerprint`, the steps were made elsewhere, and the default modules run any new ones.
    """
    summary = explained or document.reference
    with workspace.database.write() as session:
        new = _pasted_text(session, document.sentences, summary, fingerprint)
        sizes = len(document.sentences), len(_targets(summary, len(program.trees)))
        actions = actions_for(program, Draft(*sizes, kept_arities(session, new.fingerprint)))
        untouched = (
            earlier.row.draft.key
            for earlier in _recent_like(session, new)
            if [row[1:] for row in drafts.actions_of(session, earlier.row.draft_id)] == actions
        )
        return {"sketch": next(untouched, None) or _add(session, new, actions), "mode": "build"}


def _targets(summary: Sequence[str], copied_trees: int) -> tuple[str | None, ...]:
    """A generated program may have more trees than the summary has sentences."""
    trees = max(len(summary), copied_trees) or TREES_WITHOUT_SUMMARY
    return (*summary, *[None] * (trees - len(summary)))


def _pasted_text(
    session: Session, sentences: Sequence[str], summary: Sequence[str], fingerprint: str | None
) -> PastedTextRow:
    if fingerprint is None:
        fingerprint = keep_module_set(session, load_module_set(PRESET_MODULES[DEFAULT_PRESET]))
    return PastedTextRow(sentences=list(sentences), summary=list(summary), fingerprint=fingerprint)


def _recent_like(session: Session, new: PastedTextRow) -> list[pasted_texts.Recent]:
    def content(row: PastedTextRow) -> tuple[object, ...]:
        return row.sentences, row.summary, row.fingerprint

    listed = pasted_texts.recent(session, RECENT_TEXTS)
    return [earlier for earlier in listed if content(earlier.row) == content(new)]


def _add(session: Session, pasted: PastedTextRow, copied: Sequence[tuple[str, str]]) -> str:
    pasted.draft = draft = drafts.add_draft(session)
    session.add(pasted)
    for at, (kind, target) in enumerate(copied):
        key = f"{pasted_texts.COPIED}{at}"
        session.add(ActionRow(draft_id=draft.id, revision=at, key=key, kind=kind, target=target))
    return draft.key


def open_pasted_text(workspace: Workspace, key: str) -> PastedText | None:
    with workspace.database.read() as session:
        if not key.isalnum() or (row := drafts.pasted_text_by_key(session, key)) is None:
            return None
        arities = kept_arities(session, row.fingerprint)
        copied = pasted_texts.copied_trees(session, row.draft_id)
    document = Document(key, tuple(row.sentences), tuple(row.summary))
    targets = _targets(document.reference, copied)
    builder = Builder(
        workspace,
        row.draft,
        document.sentences,
        targets,
        row.fingerprint,
        arities,
        shows_outputs=True,
        takes_text=True,
        takes_no_source=True,
    )
    return PastedText(document, builder)
