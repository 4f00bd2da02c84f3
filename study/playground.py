"""The playground: a pasted text, to search a program for or to build one on."""

from dataclasses import dataclass

from db.repositories import drafts
from db.repositories.steps import keep_module_set, kept_arities
from db.tables.drafts import SketchRow
from engine.corpus.document import Document
from engine.corpus.readers.rows import within_limits
from engine.corpus.sentences import split_sentences
from engine.errors import SumprogError
from engine.modules.module_set import load_module_set
from engine.program.serial import program_from_json
from engine.program.tree import Program
from engine.search.settings import DEFAULT_PRESET, PRESET_MODULES, search_settings
from study.building.bench import Bench
from study.workspace.model_jobs import ask_now, search_of
from study.workspace.workspace import Workspace

TREES_WITHOUT_SUMMARY = 3
MAX_SUMMARY_SENTENCES = 12


@dataclass(frozen=True, slots=True)
class Sketch:
    document: Document
    bench: Bench

    def searched_program(self) -> Program | None:
        """Return the program that the worker found, or None while it is still searching."""
        work = search_of(self.document, search_settings(), self.bench.fingerprint)
        job = ask_now(self.bench.workspace, work)
        if job.error:
            raise SumprogError(job.error)
        return program_from_json(job.result["program"]) if job.result else None


def create_sketch(workspace: Workspace, text: str, summary: str) -> str:
    """Store the texts, and return the key that opens them again."""
    sentences = within_limits(split_sentences(text), "The document")
    targets = within_limits(split_sentences(summary), "The summary")
    if not sentences:
        raise SumprogError("Paste a document first.")
    if len(targets) > MAX_SUMMARY_SENTENCES:
        raise SumprogError(f"A summary here is limited to {MAX_SUMMARY_SENTENCES} sentences.")
    with workspace.database.write() as session:
        fingerprint = keep_module_set(session, load_module_set(PRESET_MODULES[DEFAULT_PRESET]))
        draft = drafts.add_draft(session)
        session.add(
            SketchRow(sentences=sentences, summary=targets, fingerprint=fingerprint, draft=draft)
        )
    return draft.key


def open_sketch(workspace: Workspace, key: str) -> Sketch | None:
    with workspace.database.read() as session:
        if (row := drafts.sketch_by_key(session, key)) is None:
            return None
        arities = kept_arities(session, row.fingerprint)
    document = Document(key, tuple(row.sentences), tuple(row.summary))
    targets = document.reference or (None,) * TREES_WITHOUT_SUMMARY
    bench = Bench(workspace, row.draft, document.sentences, targets, row.fingerprint, arities, True)
    return Sketch(document, bench)
