"""The simulation study's report: ROUGE before and after training, paired."""

from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any

from db.repositories import names
from db.tables.runs import RunRow
from db.tables.studies import StudyRow
from engine.metrics.rouge import LABELS, METRICS, SIGNATURE, Scores
from engine.metrics.significance import RESAMPLES, Estimate
from engine.metrics.tables import Table, format_p
from study.simulation.answers import read_answers
from study.simulation.protocol import protocol_of
from study.simulation.tasks import AFTER, BEFORE
from study.statistics import FEW_PARTICIPANTS, crossed_bootstrap
from study.workspace.workspace import Workspace

PRIMARY_METRIC = "rouge2"

Pairs = dict[tuple[Any, Any], tuple[Scores, Scores]]


@dataclass(frozen=True, slots=True)
class MetricChange:
    """Means over the pairs, and the shares of pairs, from 0 to 1, that moved each way."""

    before: float
    after: float
    gain: Estimate
    improved: float
    tied: float
    worse: float


@dataclass(frozen=True, slots=True)
class SimulationReport:
    """A pair is one participant's two executed answers on one document."""

    study: str
    primary_metric: str
    answers: int
    pending: int
    pairs: int
    participants: int
    documents: int
    metrics: dict[str, MetricChange]
    warnings: list[str]
    signature: str


def simulation_report(workspace: Workspace, study: str) -> SimulationReport:
    with workspace.database.read() as session:
        protocol = protocol_of(names.get(session, StudyRow, study))
        fingerprint = names.get(session, RunRow, protocol.run).fingerprint
    answers = read_answers(workspace, study)
    scored = {
        (one.participant, one.model.document.id, one.phase): one.scores
        for one in answers
        if one.scores
    }
    pairs: Pairs = {
        (person, document): (before, scored[person, document, AFTER])
        for (person, document, phase), before in scored.items()
        if phase == BEFORE and (person, document, AFTER) in scored
    }
    people = len({person for person, _ in pairs})
    pending = len(answers) - len(scored)
    return SimulationReport(
        study,
        PRIMARY_METRIC,
        len(answers),
        pending,
        len(pairs),
        people,
        len({document for _, document in pairs}),
        {metric: _change(pairs, metric, protocol.seed) for metric in METRICS if pairs},
        _warnings(people, pending),
        f"{SIGNATURE}|modules:{fingerprint}|bootstrap:crossed,{RESAMPLES}|seed:{protocol.seed}",
    )


def study_report(workspace: Workspace, study: str) -> dict[str, Any]:
    """Return the study's report, as `sumprog study report --json` prints it."""
    return asdict(simulation_report(workspace, study))


def _change(pairs: Pairs, metric: str, seed: int) -> MetricChange:
    # Rounded, so that equal scores reached by different sums count as a tie.
    gains = {
        key: round(after[metric] - before[metric], 9) for key, (before, after) in pairs.items()
    }
    return MetricChange(
        before=fmean(before[metric] for before, _ in pairs.values()),
        after=fmean(after[metric] for _, after in pairs.values()),
        gain=crossed_bootstrap(gains, seed),
        improved=fmean(gain > 0 for gain in gains.values()),
        tied=fmean(gain == 0 for gain in gains.values()),
        worse=fmean(gain < 0 for gain in gains.values()),
    )


def _warnings(people: int, pending: int) -> list[str]:
    warnings = []
    if pending:
        warnings.append(
            f"{pending} answer(s) are pending: the worker that runs with the app has not executed "
            "them yet. They join the figures when it has."
        )
    if 0 < people < FEW_PARTICIPANTS:
        warnings.append(
            f"Only {people} participant(s) have paired answers. With fewer than "
            f"{FEW_PARTICIPANTS}, an interval understates how much people differ."
        )
    return warnings


def report_table(report: SimulationReport) -> Table:
    header = ["Metric", "Before", "After", "Gain", "95% interval", "p", "Improved", "Tied", "Worse"]
    rows = [
        [
            LABELS[metric] + (" (primary)" if metric == report.primary_metric else ""),
            f"{change.before:.2f}",
            f"{change.after:.2f}",
            f"{change.gain.mean:+.2f}",
            "n/a"
            if change.gain.low is None
            else f"{change.gain.low:+.2f} to {change.gain.high:+.2f}",
            format_p(change.gain.p),
            *(f"{share:.0%}" for share in (change.improved, change.tied, change.worse)),
        ]
        for metric, change in report.metrics.items()
    ]
    return Table(header, rows)
