"""Gives an imported summary the sources, verdicts, bookmark and note that its export carried."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy.orm import Session

from db.repositories import catalog, entailments, runs, verdicts
from db.repositories.verdicts import DOCUMENT, REFERENCE, STEPS, TARGET
from engine.corpus.document import Document
from engine.corpus.readers.exported import CheckedSentences, Exported
from engine.errors import SumprogError
from engine.evidence.steps import Verdict
from engine.evidence.support import Support
from engine.program.graph import program_graph
from engine.program.tree import Program
from study.runs.exploring import BETWEEN_NOTES

Signed = dict[str, tuple[str, list[Any]]]  # A signature and scores, by the kind of verdict.


class Texts(NamedTuple):
    """What sources and verdicts are about."""

    document: Document
    summary: Sequence[str]
    program: Program | None
    target: Sequence[str]

    def digest(self, with_reference: bool) -> str:
        steps = [step.text for step in self.program.steps()] if self.program else []
        reference = self.document.reference if with_reference else ()
        texts = [self.document.sentences, self.summary, steps, self.target, reference]
        return hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:16]

    def are_those_of(self, exported: Exported) -> bool:
        return exported.digest == self.digest(REFERENCE in exported.checked_by)


class Evidence(NamedTuple):
    sources: list[list[int]] | None
    verdicts: Signed


class Carried(NamedTuple):
    run_id: int
    key: str
    verdicts: Signed
    bookmarked: bool
    note: str

    def save(self, session: Session) -> None:
        """Add to what the summary has: no verdict, bookmark or note of its own is replaced."""
        if (output := runs.output_for(session, self.run_id, self.key)) is None:
            return
        known = entailments.of_output(session, output.id)
        new = {kind: found for kind, found in self.verdicts.items() if kind not in known}
        for signature in {signature for signature, _ in new.values()}:
            by_kind = {kind: scores for kind, (own, scores) in new.items() if own == signature}
            verdicts.save(session, output.id, signature, by_kind)
        if self.bookmarked or self.note:
            own = catalog.annotation(session, output.id)
            parts = own.note.split(BETWEEN_NOTES)
            added = (part for part in self.note.split(BETWEEN_NOTES) if part not in parts)
            note = BETWEEN_NOTES.join(filter(None, [own.note, *added]))
            bookmarked = own.bookmarked or self.bookmarked
            catalog.annotate(session, output.id, bookmarked=bookmarked, note=note)


def evidence_in(exported: Exported, texts: Texts, place: str) -> Evidence:
    """Return what `exported` says of these texts, in the form in which it is stored."""
    document = texts.document
    judged = {
        DOCUMENT: (texts.summary, document.sentences),
        TARGET: (texts.target, document.sentences),
        REFERENCE: (texts.summary if document.reference else (), document.reference),
    }
    try:
        found: Signed = {
            kind: (signature, _steps(exported, texts))
            if kind == STEPS
            else (signature, _supports(exported.sentences[kind], *judged[kind]))
            for kind, signature in exported.checked_by.items()
        }
        explained = zip(exported.sources, texts.target or texts.summary, strict=True)
        return Evidence([_indices(own, document.sentences) for own, _ in explained], found)
    except (KeyError, ValueError):
        raise SumprogError(
            f"{place}: its sources or verdicts do not fit its sentences and steps. To import it "
            "without them, empty the column 'digest'."
        ) from None


def _steps(exported: Exported, texts: Texts) -> list[Verdict]:
    nodes = program_graph(texts.program, texts.document.sentences) if texts.program else []
    names, found = [node.name for node in nodes if node.module], []
    for name, step in zip(names, exported.steps, strict=True):
        if step.support is None or step.dropped_by not in (None, *names):
            raise ValueError(name)
        found.append(Verdict(name, step.support, step.dropped_by))
    return found


def _supports(
    checked: CheckedSentences, sentences: Sequence[str], source: Sequence[str]
) -> list[Support]:
    columns = checked.support, checked.evidence, checked.unsupported, checked.framing
    return [
        Support(score, tuple(_indices(by, source)), tuple(spans), frame if score == 1 else None)
        for _, score, by, spans, frame in zip(sentences, *columns, strict=bool(sentences))
    ]


def _indices(numbers: Sequence[int], sentences: Sequence[str]) -> list[int]:
    if max(numbers, default=0) > len(sentences):
        raise ValueError(numbers)
    return [number - 1 for number in numbers]
