"""Scores runs against their corpus's references, and compares them document by document."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import StatisticsError, correlation, fmean
from typing import Any

from sqlalchemy.orm import Session

from db.repositories import catalog, corpora, entailments, names, runs, verdicts
from db.tables.runs import RunRow
from engine.errors import SumprogError
from engine.evidence.steps import Verdict
from engine.evidence.support import Support, mean_support
from engine.metrics.rouge import METRICS, rouge_signature
from engine.metrics.significance import RESAMPLES, bootstrap_mean
from study.runs.gold import against_gold
from study.workspace.workspace import Workspace

SEED = 0
SUPPORT = {"document": "nli_document", "reference": "nli_reference"}


@dataclass(slots=True)
class Measured:
    """`values` holds each metric's value by document."""

    run: RunRow
    values: dict[str, dict[int, float]]
    lengths: dict[int, tuple[int, int]]
    failed: int
    signature: str
    sentences: dict[str, Any] = field(default_factory=dict)
    steps: dict[str, int] = field(default_factory=dict)
    gold: dict[str, str | int] = field(default_factory=dict)


def figures_of(ours: Measured, theirs: Measured | None, seed: int) -> dict[str, Any]:
    """Return a run's means and intervals, and its differences from another."""
    estimates = {
        name: bootstrap_mean([*scores.values()], seed) for name, scores in ours.values.items()
    }
    result: dict[str, Any] = {name: fmean(scores.values()) for name, scores in ours.values.items()}
    result["intervals"] = {
        name: [estimate.low, estimate.high] for name, estimate in estimates.items()
    }
    result |= _length_figures(list(ours.lengths.values()))
    if ours.sentences:
        result["sentences"] = ours.sentences
    if ours.gold:
        result["gold"] = ours.gold
    if ours.steps:
        result["steps"] = ours.steps
    if theirs:
        result["against"] = _differences(ours, theirs, seed)
    return result | {
        "documents": len(next(iter(ours.values.values()))),
        "failed": ours.failed,
        "signature": f"{ours.signature}|bootstrap:{RESAMPLES}|seed:{seed}",
    }


def summary_lengths(
    workspace: Workspace, run_names: Sequence[str], limit: int | None = None
) -> tuple[dict[str, list[int]], list[int]]:
    """Return the length in words of each run's summaries, and of their documents' references."""
    found = {}
    references: dict[int, int] = {}
    with workspace.database.read() as session:
        for run in run_names:
            lengths = _lengths(session, names.get(session, RunRow, run).id, limit)
            found[run] = [words for words, _ in lengths.values()]
            references |= {key: words for key, (_, words) in lengths.items() if words}
    return found, list(references.values())


def _lengths(session: Session, run_id: int, limit: int | None) -> dict[int, tuple[int, int]]:
    return dict(list(catalog.lengths_by_document(session, run_id).items())[:limit])


def measure(
    session: Session, run: str, factuality: str | None, gold: str | None, limit: int | None
) -> Measured:
    row = names.get(session, RunRow, run)
    lengths, scores = _lengths(session, row.id, limit), runs.scores_by_document(session, row.id)
    compared = against_gold(session, row, gold, set(lengths)) if gold else None
    if compared:  # Every figure is then of the same documents.
        lengths = {key: pair for key, pair in lengths.items() if key in compared.values["leaf_f1"]}
    scored = [key for key in lengths if key in scores]
    values = {name: {key: scores[key][name] for key in scored} for name in METRICS if scored}
    rouge = rouge_signature(corpora.has_other_references(session, row.corpus_id))
    signature = f"{rouge}|modules:{row.fingerprint or 'none'}"
    measured = Measured(row, values, lengths, len(runs.failures(session, row.id)), signature)
    if compared:
        measured.values, measured.gold = compared.values | values, compared.about
        measured.signature += f"|gold:{gold}"
    if factuality:
        _add_factuality(session, measured, factuality)
    if not measured.values:
        raise SumprogError(
            f"The run '{run}' has no summary of a document with a reference. "
            "With no reference, only --gold, or --factuality against the document, can score it."
        )
    return measured


def _count_sentences(session: Session, measured: Measured, own: dict[int, list[Support]]) -> None:
    """Count the sentences that the system wrote, which for a search are those that it explains."""
    run = measured.run
    targets = entailments.of_run(session, run.id, verdicts.TARGET)
    if own and all(key in targets for key in own):
        author = run.source.name if run.source else "the references"
        summaries = [verdicts.supports(targets[key].scores) for key in own]
    else:
        author, summaries = run.name, list(own.values())
    flags = [
        [found.is_unsupported for found in summary if not found.framing] for summary in summaries
    ]
    measured.sentences = {
        "of": author,
        "checked": sum(map(len, flags)),
        "unsupported": sum(map(sum, flags)),
        "summaries_flagged": sum(map(any, flags)),
    }


def _add_factuality(session: Session, measured: Measured, source: str) -> None:
    if source not in SUPPORT:
        raise SumprogError(f"Factuality is scored against one of: {', '.join(SUPPORT)}.")
    stored = entailments.of_run(session, measured.run.id, source)
    rows = {key: stored[key] for key in measured.lengths if key in stored}
    signatures = {row.signature for row in rows.values()}
    if len(rows) < len(measured.lengths) or len(signatures) > 1:
        raise SumprogError(
            f"The run '{measured.run.name}' has not been scored to its end by one NLI model. "
            "Score it with `sumprog evaluate --factuality`."
        )
    checked = {key: verdicts.supports(row.scores) for key, row in rows.items()}
    means = {key: mean_support(found) for key, found in checked.items()}
    if source == verdicts.DOCUMENT:
        _count_sentences(session, measured, checked)
    if support := {key: 100 * mean for key, mean in means.items() if mean is not None}:
        measured.values[SUPPORT[source]] = support
        measured.signature += f"|{signatures.pop()}"
    steps = entailments.of_run(session, measured.run.id, "steps")
    if of_steps := [
        Verdict(*fields) for key in rows if key in steps for fields in steps[key].scores
    ]:
        measured.steps = {
            "scored": len(of_steps),
            "unsupported": sum(verdict.is_unsupported for verdict in of_steps),
            "reach_the_summary": sum(verdict.reaches_summary for verdict in of_steps),
        }


def _length_figures(lengths: Sequence[tuple[int, int]]) -> dict[str, float | None]:
    paired = [pair for pair in lengths if pair[1]]
    try:
        pearson = correlation([words for words, _ in paired], [words for _, words in paired])
    except StatisticsError:  # Fewer than two documents, or a length that never varies.
        pearson = None
    return {
        "length": fmean(words for words, _ in lengths),
        "reference_length": fmean(words for _, words in paired) if paired else None,
        "length_correlation": pearson,
    }


def _differences(ours: Measured, theirs: Measured, seed: int) -> dict[str, Any]:
    shared = ours.lengths.keys() & theirs.lengths.keys()
    if not shared:
        raise SumprogError(
            f"The runs '{ours.run.name}' and '{theirs.run.name}' have no document in common, "
            "so they cannot be compared. Choose runs of one corpus."
        )
    result: dict[str, Any] = {"run": theirs.run.name, "documents": len(shared)}
    for name, values in ours.values.items():
        other: Mapping[int, float] = theirs.values.get(name, {})
        if gaps := [value - other[key] for key, value in values.items() if key in other]:
            estimate = bootstrap_mean(gaps, seed)
            result[name] = {
                "difference": estimate.mean,
                "interval": [estimate.low, estimate.high],
                "p": estimate.p,
            }
    return result
