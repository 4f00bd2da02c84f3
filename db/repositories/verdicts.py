"""A fact check's verdicts on one summary: how they are stored, and what they are listed by."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from db.repositories import catalog, entailments
from db.tables.runs import EntailmentRow, OutputRow, RunRow
from engine.evidence.steps import Verdict
from engine.evidence.support import Support, mean_support
from engine.metrics.facets import DOUBTED, REACHES, UNSUPPORTED

STEPS, DOCUMENT, REFERENCE, TARGET = "steps", "document", "reference", "target"

ByKind = Mapping[str, list[Any]]


@dataclass(frozen=True, slots=True)
class Verdicts:
    """Of the steps, of the run's own sentences, and of those that it explains. None: unchecked."""

    steps: list[Verdict] | None = None
    summary: list[Support] | None = None
    target: list[Support] | None = None

    @property
    def written(self) -> list[Support] | None:
        """Those of the words that the system wrote, which a reconstruction only imitates."""
        return self.target or self.summary

    def mean(self) -> float | None:
        """Return the mean support of what the system wrote, from 0 to 100."""
        mean = mean_support(self.written or [])
        return None if mean is None else 100 * mean

    def flags(self) -> dict[str, int]:
        return {
            UNSUPPORTED: sum(verdict.is_unsupported for verdict in self.steps or []),
            REACHES: sum(verdict.reaches_summary for verdict in self.steps or []),
            DOUBTED: sum(support.is_unsupported for support in self.written or []),
        }


def of_output(session: Session, output_id: int) -> Verdicts:
    stored = entailments.of_output(session, output_id)
    if TARGET not in stored and (explained := _explained_output(session, output_id)):
        stored[TARGET] = entailments.of_output(session, explained).get(DOCUMENT, [])
    return _read(stored)


def signatures(session: Session, output_id: int) -> dict[str, str]:
    """Return who gave each kind of verdict that the summary has, or shares with its target."""
    found = entailments.signatures(session, output_id)
    if TARGET not in found and (explained := _explained_output(session, output_id)):
        shared = entailments.signatures(session, explained)
        found |= {TARGET: shared[DOCUMENT]} if DOCUMENT in shared else {}
    return found


def supports(stored: Sequence[Any]) -> list[Support]:
    """Format version 1 kept only a number for each sentence."""
    return [
        Support(row[0], tuple(row[1]), tuple(map(tuple, row[2])), row[3])
        if isinstance(row, list | tuple)
        else Support(row)
        for row in stored
    ]


def save(session: Session, output_id: int, signature: str, by_kind: ByKind) -> None:
    for kind, scores in by_kind.items():
        entailments.save(session, output_id, kind, signature, scores)
    found = of_output(session, output_id)
    catalog.set_tags(session, output_id, found.flags())
    catalog.set_support(session, {output_id: found.mean()})


def add(session: Session, signature: str, by_output: Mapping[int, ByKind]) -> None:
    """Save many summaries' first verdicts at once."""
    rows = [
        {"output_id": output_id, "kind": kind, "signature": signature, "scores": scores}
        for output_id, by_kind in by_output.items()
        for kind, scores in by_kind.items()
    ]
    session.execute(insert(EntailmentRow), rows)
    found = {output_id: _read(by_kind) for output_id, by_kind in by_output.items()}
    catalog.set_support(session, {output_id: own.mean() for output_id, own in found.items()})
    for output_id, own in found.items():
        if any(own.flags().values()):
            catalog.set_tags(session, output_id, own.flags())


def _read(stored: ByKind) -> Verdicts:
    return Verdicts(
        [Verdict(*fields) for fields in stored[STEPS]] if STEPS in stored else None,
        supports(stored.get(DOCUMENT, [])) or None,
        supports(stored.get(TARGET, [])) or None,
    )


def _explained_output(session: Session, output_id: int) -> int | None:
    """Return the id of the summary that this one reconstructs, if another run holds it."""
    output = session.get_one(OutputRow, output_id)
    if not output.target:
        return None
    source = select(RunRow.source_id).filter_by(id=output.run_id).scalar_subquery()
    query = select(OutputRow.id).filter_by(run_id=source, document_id=output.document_id)
    return session.scalar(query)
