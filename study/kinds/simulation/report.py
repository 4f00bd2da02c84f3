"""The simulation study's findings: scores before and after training, by arm, beside baselines."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from statistics import fmean

from engine.metrics.rouge import SIGNATURE
from engine.metrics.significance import Estimate
from engine.metrics.tables import Table
from engine.wording import counted
from study.core.records import Records, label_of
from study.core.reporting.report import (
    Findings,
    IntervalPlot,
    Section,
    describe_effect,
    effect_cells,
    format_mean,
)
from study.core.statistics import small_sample_warnings
from study.kinds.simulation.answers import Answer, Scores, executed_and_scored, read_answers
from study.kinds.simulation.attrition import attrition, attrition_sections
from study.kinds.simulation.effect import Gains, Score, comparable
from study.kinds.simulation.methods import describe_analysis, describe_answers
from study.kinds.simulation.protocol import AFTER, BEFORE, SimulationProtocol
from study.kinds.simulation.scoring import LABELS, METRICS, copying_program
from study.workspace.workspace import Workspace

BASELINES = {
    "random": "Random program",
    "copy": "Copy the closest sentence",
    "ceiling": "The model's program",
}


@dataclass(frozen=True, slots=True)
class Change:
    """The shares that moved each way are of pairs or, where the test sets differ, of people."""

    before: Estimate
    after: Estimate
    gain: Estimate
    improved: float
    tied: float
    worse: float


@dataclass(frozen=True, slots=True)
class MetricResult:
    arms: dict[str, Change]
    effect: Estimate | None


def findings(workspace: Workspace, records: Records[SimulationProtocol]) -> Findings:
    protocol, answers = records.protocol, read_answers(workspace, records)
    scores = {metric: _scores(records, answers, metric) for metric in METRICS}
    used = comparable(scores[protocol.primary_metric])
    results = {m: _result(protocol, comparable(scores[m])) for m in METRICS if used}
    baselines = _baselines(workspace, answers, used)
    lost = attrition(records, scores[protocol.primary_metric])
    by_arm = [
        len({answer.person for answer in used if answer.condition.arm == a}) for a in protocol.arms
    ]
    counts = {
        "answers": len(answers),
        "pending": sum(answer.scores is None for answer in answers),
        "participants": sum(by_arm),
        "documents": len({score.document for score in used}),
    } | ({} if protocol.is_controlled else {"pairs": len(used) // 2})
    sections = _result_sections(protocol, results, baselines) if results else []
    if any(arm["assigned"] for arm in lost.arms.values()):
        sections += attrition_sections(lost)
    who = "participants in an arm" if protocol.is_controlled else "participants"
    warnings = small_sample_warnings(min(by_arm), counts["documents"], who, "documents")
    unfinished = ["a floor not yet executed"] if None in baselines.values() else []
    if counts["pending"]:
        unfinished = [f"{counts['pending']:,} of {counted(len(answers), 'answer')} not executed"]
        warnings.append(
            f"Pending: {counted(counts['pending'], 'answer')}. The model worker, which runs with "
            "the app, has yet to execute them. They join the figures when it has."
        )
    fingerprint = next(iter(records.items.values())).content["fingerprint"]
    return Findings(
        _headline(protocol, results.get(protocol.primary_metric)),
        counts,
        {"metrics": {metric: asdict(result) for metric, result in results.items()}}
        | {"baselines": baselines, "attrition": asdict(lost)},
        sections,
        warnings,
        f"{describe_answers(protocol, len(answers), used)} {describe_analysis(protocol)}",
        f"{SIGNATURE}|modules:{fingerprint}",
        unfinished,
    )


def _scores(
    records: Records[SimulationProtocol], answers: Sequence[Answer], metric: str
) -> list[Score]:
    conditions = {
        label_of(person): records.protocol.condition(person.place or 0)
        for person in records.participants
    }
    return [
        Score(
            answer.participant,
            conditions[answer.participant],
            answer.phase,
            answer.document,
            answer.scores[metric],
        )
        for answer in answers
        if answer.scores
    ]


def _result(protocol: SimulationProtocol, scores: Sequence[Score]) -> MetricResult:
    gains, arms = Gains(scores, protocol.seed), {}
    for arm in protocol.arms:
        before, after, gain = gains.level(arm, BEFORE), gains.level(arm, AFTER), gains.gain(arm)
        if before and after and gain:
            units: dict[tuple[str, str], dict[str, list[float]]] = {}
            for scored in (score for score in scores if score.condition.arm == arm):
                unit = scored.person, "" if protocol.is_controlled else scored.document
                units.setdefault(unit, defaultdict(list))[scored.phase].append(scored.value)
            # Rounded, so that equal scores reached by different sums count as a tie.
            moves = [round(fmean(unit[AFTER]) - fmean(unit[BEFORE]), 9) for unit in units.values()]
            shares = [fmean((move > 0) - (move < 0) == way for move in moves) for way in (1, 0, -1)]
            arms[arm] = Change(before, after, gain, *shares)
    return MetricResult(arms, gains.effect(protocol.is_controlled))


def _baselines(
    workspace: Workspace, answers: Sequence[Answer], used: Sequence[Score]
) -> dict[str, Scores | None]:
    """Score each baseline on the documents of the answers used. It is None while pending."""
    documents = {score.document for score in used}
    models = {answer.document: answer.model for answer in answers if answer.document in documents}
    programs = {
        "random": [(key, p) for key, model in models.items() for p in model.random_programs],
        "copy": [
            (key, copying_program(model.summary, model.sentences)) for key, model in models.items()
        ],
        "ceiling": [(key, model.program) for key, model in models.items()],
    }
    means: dict[str, Scores | None] = {}
    for name, own in programs.items() if used else ():
        done = executed_and_scored(workspace, [(program, models[key]) for key, program in own])
        by_document = defaultdict(list)
        for (key, _), (_, scores) in zip(own, done, strict=True):
            by_document[key].append(scores)
        every = [scores for answer in used for scores in by_document[answer.document]]
        ready = [scores for scores in every if scores]
        is_pending = len(ready) < len(every)
        means[name] = None if is_pending else {m: fmean(s[m] for s in ready) for m in METRICS}
    return means


def _result_sections(
    protocol: SimulationProtocol,
    results: dict[str, MetricResult],
    baselines: dict[str, Scores | None],
) -> list[Section]:
    names = {m: LABELS[m] + (" (primary)" if m == protocol.primary_metric else "") for m in METRICS}
    primary, sections = results[protocol.primary_metric], []
    plot = IntervalPlot(
        LABELS[protocol.primary_metric] + " against the model's",
        [
            (
                f"{arm.capitalize()}: {phase}" if protocol.is_controlled else phase.capitalize(),
                level,
            )
            for arm, change in primary.arms.items()
            for phase, level in [(BEFORE, change.before), (AFTER, change.after)]
        ],
        [
            (BASELINES[n], scores[protocol.primary_metric])
            for n, scores in baselines.items()
            if scores
        ],
    )
    if protocol.is_controlled:
        header = ["Metric", "Gain, programs", "Gain, control", "Effect", "95% interval", "p"]
        rows = [
            [names[metric]]
            + [
                format_mean(result.arms[arm].gain if arm in result.arms else None, "+z.2f")
                for arm in protocol.arms
            ]
            + effect_cells(result.effect)
            for metric, result in results.items()
        ]
        caption = "The effect is the gain with programs less the gain from practice alone."
        sections.append(Section("Effect of seeing programs", caption, Table(header, rows), plot))
    units = "participants" if protocol.is_controlled else "pairs of one person and one document"
    header = ["Metric", "Before", "After", "Gain", "95% interval", "p", "Improved", "Tied", "Worse"]
    for arm in primary.arms:
        rows = [
            [
                names[metric],
                format_mean(outcome.before),
                format_mean(outcome.after),
                *effect_cells(outcome.gain),
            ]
            + [f"{share:.0%}" for share in (outcome.improved, outcome.tied, outcome.worse)]
            for metric, outcome in (
                (metric, result.arms[arm]) for metric, result in results.items()
            )
        ]
        sections.append(
            Section(
                "Before and after training" + (f": {arm} arm" if protocol.is_controlled else ""),
                f"Each executed program against the model's. The shares are of {units}.",
                Table(header, rows),
                None if protocol.is_controlled else plot,
            )
        )
    rows = [
        [
            LABELS[m],
            *(f"{baseline[m]:.2f}" if baseline else "pending" for baseline in baselines.values()),
        ]
        for m in METRICS
    ]
    caption = "What these programs score on the documents of the answers above."
    table = Table(["Metric", *BASELINES.values()], rows)
    return [*sections, Section("Floors and ceiling", caption, table)]


def _headline(protocol: SimulationProtocol, result: MetricResult | None) -> str:
    metric = LABELS[protocol.primary_metric]
    if result is None:
        return "Scores appear once someone has an executed answer both before and after training."
    if result.effect is None:
        return "The effect appears once each arm has answers from before and after training."
    if protocol.is_controlled:
        return f"Effect of programs on {metric}, beyond practice: {describe_effect(result.effect)}."
    return f"Change in {metric} after training: {describe_effect(result.effect)}."
