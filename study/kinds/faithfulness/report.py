"""The faithfulness study's findings: what each module does, and how far raters agree, by run."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from statistics import fmean, stdev

from db.tables.studies import StudyItemRow
from engine.metrics.significance import RESAMPLES, Estimate
from engine.metrics.tables import Table
from engine.version import VERSION
from engine.wording import counted
from study.core.agreement import MOST_RATERS_IN_PAIRS, Agreement, agreement
from study.core.records import Records
from study.core.reporting.raters import describe_coverage, outlived_warnings
from study.core.reporting.report import Findings, HeatMap, Section, format_interval
from study.core.statistics import CrossedBootstrap, Observation, small_sample_warnings
from study.kinds.faithfulness.agreement_tables import agreement_sections
from study.kinds.faithfulness.flag_agreement import agreement_table, flag_agreement
from study.kinds.faithfulness.protocol import NON_FACTUAL, FaithfulnessProtocol
from study.kinds.faithfulness.ratings import RatedStep, label_title, labels_in, rated_steps
from study.workspace.workspace import Workspace

INTENDED = "intended_operation"
_PRIMARY = {INTENDED: "did their module's own operation", NON_FACTUAL: "are non-factual"}
_FLAG = (
    "Rated steps that a factuality job has scored. A step counts as its ruling says, or else as "
    "most of its raters do; a tie is left out."
)


@dataclass(frozen=True, slots=True)
class Cell:
    """How often one module's steps got one mark. `spread` is the SD of the raters' own shares."""

    marked: int
    ratings: int
    share: Estimate
    rater_mean: float
    spread: float | None
    settled_marked: int
    settled_steps: int


@dataclass(frozen=True, slots=True)
class Producer:
    """The results for one run. `modules` is keyed by module and then by mark."""

    modules: dict[str, dict[str, Cell]]
    overall: dict[str, Estimate | None]
    agreement: dict[str, Agreement]


def findings(workspace: Workspace, records: Records[FaithfulnessProtocol]) -> Findings:
    protocol, steps = records.protocol, rated_steps(records)
    rated = [step for step in steps if step.ratings]
    by_run = {run: [step for step in rated if step.run == run] for run in protocol.runs}
    producers = {run: _producer(own, protocol.seed) for run, own in by_run.items() if own}
    counts = {
        "steps": len(steps),
        "rated": len(rated),
        "ratings": sum(len(step.ratings) for step in steps),
        "raters": len({rater for step in steps for rater in step.ratings}),
        "skips": sum(bool(task.skip_reason) for _, task, _ in records.responses()),
        "unsettled": sum(step.is_unsettled for step in rated),
    }
    programs = min(
        (len({step.document for step in own}) for own in by_run.values() if own), default=0
    )
    made_by = {item.content["run"]: item.content["producer"] for item in records.items.values()}
    flags = {
        run: asdict(agreed)
        for run, own in by_run.items()
        if (agreed := flag_agreement(workspace, own))
    }
    sections = [
        part
        for run, producer in producers.items()
        for part in _sections(run, producer, sum(step.is_unsettled for step in by_run[run]))
    ]
    warnings = small_sample_warnings(counts["raters"], programs, "raters", "programs")
    warnings += outlived_warnings(sum(step.has_outlived_ruling for step in steps), "step")
    if counts["unsettled"]:
        warnings.append(
            f"Awaiting a ruling: {counted(counts['unsettled'], 'step')}. Until then the shares "
            "after adjudication lean toward the steps that were easy to agree on."
        )
    if flags:
        sections.append(Section("The NLI flag against the raters", _FLAG, agreement_table(flags)))
    return Findings(
        _headline(protocol, producers),
        counts,
        {"producers": {run: asdict(producer) for run, producer in producers.items()}}
        | {"nli_flag": flags},
        sections,
        warnings,
        f"The figures rest on {counted(counts['ratings'], 'rating')} by "
        f"{counted(counts['raters'], 'rater')}: "
        f"{describe_coverage((len(step.ratings) for step in steps), 'step', 'rating')}. A "
        f"researcher ruled on {counted(sum(bool(step.ruling) for step in rated), 'step')}. "
        "Shares are of all ratings, for each run separately. The primary metric is the share of "
        f"steps that {_PRIMARY[protocol.primary_metric]}. Intervals (95%) are Wilson's, at the "
        f"effective sample size given by {RESAMPLES:,} bootstrap resamples (seed {protocol.seed}) "
        "of raters and programs, drawn independently as crossed factors; where all ratings are "
        "equal, each program counts as one trial. Agreement (raw, Krippendorff's alpha for "
        f"nominal data, and Cohen's kappa for {_kappa_subjects(producers)}) is that of the "
        "ratings before adjudication.",
        "|".join([f"sumprog:{VERSION}", *dict.fromkeys(made_by.values())]),
    )


def design(protocol: FaithfulnessProtocol, items: Sequence[StudyItemRow]) -> str:
    modules = Counter(item.content["module"] for item in items)
    drawn = (
        f"the steps of {counted(protocol.programs, 'program')}"
        if protocol.sample == "program"
        else f"up to {counted(protocol.steps_per_module, 'step')} of each module"
    )
    runs = ", ".join(f"“{run}”" for run in protocol.runs)
    source = "each of the runs" if protocol.runs[1:] else "the run"
    return (
        f"We sampled {drawn} at random from {source} {runs}, "
        f"{counted(len(items), 'step')} in all "
        f"({', '.join(f'{count} {module}' for module, count in sorted(modules.items()))}). The "
        f"plan was for {counted(protocol.people_per_item, 'rater')} a step. A rater saw its inputs "
        "and output but not its module or run, marked every operation that it performed, and "
        "judged whether the output says anything that the inputs do not support."
    )


def _kappa_subjects(producers: dict[str, Producer]) -> str:
    found = (one for producer in producers.values() for one in producer.agreement.values())
    if any(one.summary for one in found):
        return f"each rater with the others where there were more than {MOST_RATERS_IN_PAIRS}"
    return "each pair of raters"


def _producer(steps: list[RatedStep], seed: int) -> Producer:
    observations = [
        Observation(rater, step.document, group, marked)
        for step in steps
        for rater, marks in step.ratings.items()
        for label, marked in marks.items()
        for group in [(step.module, label), INTENDED if label == step.module else label]
        if group in ((step.module, label), INTENDED, NON_FACTUAL)
    ]
    bootstrap, labels = CrossedBootstrap(observations, seed), labels_in(steps)
    present = {step.module for step in steps}
    modules = [label for label in labels if label in present] + sorted(present - set(labels))
    return Producer(
        {
            module: {
                label: _cell([step for step in steps if step.module == module], label, share)
                for label in labels
                if (share := bootstrap.share((module, label)))
            }
            for module in modules
        },
        {name: bootstrap.share(name) for name in _PRIMARY},
        {
            label: agreement(
                {
                    step.item_id: {rater: marks[label] for rater, marks in step.ratings.items()}
                    for step in steps
                    if label in step.labels
                }
            )
            for label in labels
        },
    )


def _cell(steps: list[RatedStep], label: str, share: Estimate) -> Cell:
    steps = [step for step in steps if label in step.labels]
    by_rater = defaultdict(list)
    for step in steps:
        for rater, marks in step.ratings.items():
            by_rater[rater].append(marks[label])
    shares = [fmean(marks) for marks in by_rater.values()]
    settled = [mark for step in steps if (mark := step.settled(label)) is not None]
    return Cell(
        marked=sum(map(sum, by_rater.values())),
        ratings=sum(map(len, by_rater.values())),
        share=share,
        rater_mean=fmean(shares),
        spread=stdev(shares) if len(shares) > 1 else None,
        settled_marked=sum(settled),
        settled_steps=len(settled),
    )


def _sections(run: str, producer: Producer, unsettled: int) -> list[Section]:
    labels = list(producer.agreement)
    titles = list(map(label_title, labels))

    def grid(text: Callable[[Cell], str]) -> Table:
        rows = [
            [
                module.capitalize(),
                *(text(cells[label]) if label in cells else "–" for label in labels),
            ]
            for module, cells in producer.modules.items()
        ]
        return Table(["Module", *titles], rows)

    heat = HeatMap(
        [module.capitalize() for module in producer.modules],
        titles,
        [
            [(cells[n].share.mean, _share(cells[n], "\n")) if n in cells else None for n in labels]
            for cells in producer.modules.values()
        ],
    )
    return [
        Section(
            f"What each module does: {run}",
            "The share of ratings in which a step of the row's module got the column's mark, "
            "with the count and the 95% interval.",
            grid(_share),
            heat,
        ),
        Section(
            f"Spread between raters: {run}",
            "The mean and standard deviation of the raters' own shares.",
            grid(
                lambda c: f"{c.rater_mean:.2f}" + ("" if c.spread is None else f" ± {c.spread:.2f}")
            ),
        ),
        Section(
            f"After adjudication: {run}",
            "The share of steps with the mark, among those that were unanimous or adjudicated."
            + f" It is not final, with {counted(unsettled, 'step')} to rule on." * bool(unsettled),
            grid(_settled_share),
        ),
        *agreement_sections(run, producer.agreement),
    ]


def _share(cell: Cell, gap: str = " ") -> str:
    interval = "" if cell.share.low is None else f"{gap}[{format_interval(cell.share)}]"
    return f"{cell.share.mean:.2f} ({cell.marked}/{cell.ratings}){interval}"


def _settled_share(cell: Cell) -> str:
    if not cell.settled_steps:
        return "unsettled"
    share = cell.settled_marked / cell.settled_steps
    return f"{share:.2f} ({cell.settled_marked}/{cell.settled_steps})"


def _headline(protocol: FaithfulnessProtocol, producers: dict[str, Producer]) -> str:
    parts = [
        f"{share.mean:.0%} in {run}"
        + ("" if share.low is None else f" (95% interval {format_interval(share, '.0%')})")
        for run, producer in producers.items()
        if (share := producer.overall[protocol.primary_metric])
    ]
    if not parts:
        return "The primary metric appears once its steps have been rated."
    return f"Steps that {_PRIMARY[protocol.primary_metric]}: {'; '.join(parts)}."
