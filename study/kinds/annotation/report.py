"""The annotation study's findings: how far people agree, and how much is gold so far."""

from collections.abc import Sequence
from dataclasses import asdict
from statistics import fmean

from db.tables.studies import StudyItemRow
from engine.metrics.significance import RESAMPLES
from engine.metrics.structure import LABELS, score_structure
from engine.metrics.tables import Table
from engine.program.tree import NoSource
from engine.version import VERSION
from engine.wording import counted
from study.core.agreement import format_coefficient
from study.core.records import Records
from study.core.reporting.raters import describe_coverage, outlived_warnings
from study.core.reporting.report import Findings, Section, format_interval, format_mean
from study.core.statistics import small_sample_warnings
from study.kinds.annotation.agreement import TreeAgreement, no_source_alpha, tree_agreement
from study.kinds.annotation.answers import Annotated, read_annotated
from study.kinds.annotation.gold import GoldCounts, count_gold
from study.kinds.annotation.items import AnnotationItem
from study.kinds.annotation.protocol import AnnotationProtocol
from study.workspace.workspace import Workspace

SUBJECTS = {"leaf_f1": "Sources", "module_match": "Modules", "exact_match": "Whole trees"}
_AGREEMENT = (
    "Between the people on a document, before any ruling, from 0 to 100. Alpha corrects for "
    "chance. It is undefined for whole trees, which are not drawn from a fixed set."
)
_ANALYSIS = (
    "Trees for the same sentence were compared by the F1 of their document sentences, the F1 of "
    "their modules, and identity, operand order included and wording ignored. Each person's mean "
    "agreement with the others was averaged over sentences and then over people and documents. "
    "Intervals (95%) come from {resamples:,} bootstrap resamples (seed {seed}) of people and "
    "documents, drawn independently as crossed factors. Krippendorff's alpha for nominal data is "
    "over yes-or-no decisions: whether a tree uses each sentence of its document, whether it uses "
    "each module, and whether it is marked as having no source."
)


def findings(workspace: Workspace, records: Records[AnnotationProtocol]) -> Findings:
    protocol, annotated = records.protocol, read_annotated(records)
    programs = [program for summary in annotated for program in summary.programs.values()]
    trees = [tree for program in programs for tree in program.trees]
    gold, agreement = count_gold(annotated, protocol), tree_agreement(annotated, protocol.seed)
    shared = [summary for summary in annotated if len(summary.programs) > 1]
    counts = {
        "documents": len(annotated),
        "answers": len(programs),
        "annotators": len({person for summary in annotated for person in summary.programs}),
        "skips": sum(bool(task.skip_reason) for _, task, _ in records.responses()),
        "disputes": sum(len(summary.disputed) for summary in annotated),
        "rulings": sum(len(summary.ruling) for summary in annotated),
        "gold": gold.gold,
        "unsettled": gold.unsettled,
    }
    marked, alpha = sum(isinstance(tree, NoSource) for tree in trees), no_source_alpha(annotated)
    kept = _kept_from_start(annotated)
    sections = [_gold_section(gold, counts)] if programs else []
    if shared:
        caption = (
            f"{_AGREEMENT} {marked:,} of {counted(len(trees), 'tree')} were marked as having no "
            f"source (alpha: {format_coefficient(alpha)})."
        )
        sections.insert(0, Section("Agreement", caption, _agreement_table(agreement)))
    if kept:
        caption = "How alike the submitted programs are to those that people started from."
        table = Table(["", *LABELS.values()], [["Mean", *(f"{kept[m]:.2f}" for m in LABELS)]])
        sections.append(Section("Kept from the search", caption, table))
    sizes = (len(summary.programs) for summary in annotated)
    rests_on = (
        f"The figures rest on {counted(len(programs), 'program')} by "
        f"{counted(counts['annotators'], 'annotator')}: "
        f"{describe_coverage(sizes, 'document', 'program')}. A researcher ruled on "
        f"{counted(counts['rulings'], 'sentence')}."
    )
    return Findings(
        _headline(protocol, agreement[protocol.primary_metric], gold),
        counts,
        {
            "agreement": {metric: asdict(found) for metric, found in agreement.items()},
            "shared_documents": len(shared),
            "no_source": {"trees": marked, "alpha": alpha},
            "started_from": protocol.start_from or None,
            "kept_from_start": kept,
        },
        sections,
        _warnings(protocol, gold, shared)
        + outlived_warnings(sum(len(summary.outlived) for summary in annotated), "sentence"),
        f"{rests_on} {_ANALYSIS.format(resamples=RESAMPLES, seed=protocol.seed)}",
        f"sumprog:{VERSION}|modules:{annotated[0].item.fingerprint}",
    )


def design(protocol: AnnotationProtocol, items: Sequence[StudyItemRow]) -> str:
    author = AnnotationItem.of(items[0]).author
    whose = f"the summaries by “{author}”" if author else "the reference summaries"
    drawn = " drawn at random" if protocol.test_documents else ""
    start = (
        f"They started from the programs of the run “{protocol.start_from}”, and corrected them."
        if protocol.start_from
        else "They started from an empty builder."
    )
    wording = (
        "saw each module's output, could choose another of its candidates or type the step's text"
        if protocol.show_outputs
        else "typed each step's text"
    )
    return (
        f"People were asked for the programs behind {whose} of "
        f"{counted(len(items), 'document')}{drawn}, with a plan of "
        f"{counted(protocol.people_per_item, 'person', 'people')} a document. {start} They "
        f"{wording}, and could mark a sentence as having no source."
    )


def _headline(protocol: AnnotationProtocol, primary: TreeAgreement, gold: GoldCounts) -> str:
    if primary.raw is None:
        return f"No document has two programs yet, so there is no agreement. {gold}"
    metric = protocol.primary_metric
    interval = f" (95% interval {format_interval(primary.raw)})" * (primary.raw.low is not None)
    start = f", starting from “{protocol.start_from}”" if protocol.start_from else ""
    return (
        f"Agreement on {SUBJECTS[metric].lower()}{start}: {LABELS[metric]} "
        f"{format_mean(primary.raw)}{interval}. {gold}"
    )


def _agreement_table(agreement: dict[str, TreeAgreement]) -> Table:
    rows = [
        [
            f"{SUBJECTS[metric]} ({LABELS[metric]})",
            format_mean(found.raw),
            format_interval(found.raw),
            format_coefficient(found.alpha),
        ]
        for metric, found in agreement.items()
    ]
    return Table(["On", "Agreement", "95% interval", "Krippendorff's alpha"], rows)


def _gold_section(gold: GoldCounts, counts: dict[str, int]) -> Section:
    caption = (
        "A document is gold when everyone built the same tree for each sentence, or it has a "
        f"ruling. People differ on {counted(counts['disputes'], 'sentence')}."
    )
    if gold.unsettled:
        caption += f" It is not final, with {counted(gold.unsettled, 'document')} to rule on."
    header = ["", "Gold", "Of those, short of people", "Awaiting a ruling", "Unanswered"]
    return Section("Gold programs", caption, Table(header, [["Documents", *map(str, gold)]]))


def _kept_from_start(annotated: Sequence[Annotated]) -> dict[str, float] | None:
    scores = [
        score_structure(program, start)
        for summary in annotated
        if (start := summary.item.start)
        for program in summary.programs.values()
    ]
    if not scores:
        return None
    return {metric: fmean(score[metric] for score in scores) for metric in LABELS}


def _warnings(
    protocol: AnnotationProtocol, gold: GoldCounts, shared: Sequence[Annotated]
) -> list[str]:
    people = len({person for summary in shared for person in summary.programs})
    warnings = small_sample_warnings(people, len(shared), "annotators", "shared documents")
    if protocol.start_from:
        warnings.append(
            f"Everyone started from the programs of '{protocol.start_from}'. What they left "
            "unchanged counts as agreement, and favours that run against this gold."
        )
    if gold.gold and gold.unsettled:
        warnings.append(
            f"Awaiting a ruling: {counted(gold.unsettled, 'document')}. Until then the gold "
            "programs lean toward those that were easy to agree on."
        )
    return warnings
