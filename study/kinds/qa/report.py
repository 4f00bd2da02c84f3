"""The question-answering study's findings: score and rank by system, in each condition."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import combinations
from statistics import fmean

from db.tables.studies import CLOSED, StudyItemRow
from engine.metrics.rouge import LABELS, best_scores, mean_scores, rouge_signature
from engine.metrics.significance import Estimate
from engine.metrics.tables import Table, format_p
from engine.wording import counted
from study.core.agreement import Agreement, agreement, format_coefficient
from study.core.records import Records, label_of
from study.core.reporting.raters import describe_coverage, kappa_sections
from study.core.reporting.report import (
    Findings,
    IntervalPlot,
    Section,
    describe_p,
    effect_cells,
    format_interval,
    format_mean,
)
from study.core.statistics import (
    CrossedBootstrap,
    Observation,
    describe_bootstrap,
    small_sample_warnings,
)
from study.kinds.qa.answers import Answer, read_answers
from study.kinds.qa.comparison import Anova, Difference, compare
from study.kinds.qa.protocol import NO_SUMMARY, QaProtocol
from study.workspace.workspace import Workspace

SHOWN_ROUGE = ("rouge1", "rouge2", "rougeL")


@dataclass(frozen=True, slots=True)
class SystemResult:
    """`score` is the mean grade, from 0 to 100. ROUGE and `words` are of the text as shown."""

    score: Estimate
    rank: int
    answers: int
    rouge: dict[str, float] | None
    words: float


@dataclass(frozen=True, slots=True)
class ConditionResult:
    systems: dict[str, SystemResult]
    differences: list[Difference]
    anova: Anova | None


def findings(workspace: Workspace, records: Records[QaProtocol]) -> Findings:
    protocol, answers = records.protocol, read_answers(records)
    results: dict[str, ConditionResult] = {
        condition: _condition(records, condition, observations)
        for condition in protocol.conditions
        if (observations := _observations(answers, condition))
    }
    graded = [answer.response for answer in answers if answer.score is not None]
    counts = {
        "answers": len(answers),
        "pending": len(answers) - len(graded),
        "participants": len({answer.person.id for answer in graded}),
        "documents": len({answer.item.document for answer in graded}),
        "skips": sum(bool(task.skip_reason) for _, task, _ in records.responses()),
    }
    warnings = small_sample_warnings(
        counts["participants"], counts["documents"], "participants", "documents"
    )
    to_grade = {answer.key: answer.grades for answer in answers if answer.automatic is None}
    unfinished = []
    if counts["pending"]:
        unfinished.append(f"{counts['pending']:,} of {counted(len(answers), 'answer')} ungraded")
        warnings.append(
            f"Pending: {counted(counts['pending'], 'answer')}, which no grader has graded. Until "
            "they have, exact answers and “I cannot tell” weigh too much in the scores. Make a "
            "grader's link on the Studies page."
        )
    if short := sum(0 < len(grades) < protocol.graders_per_answer for grades in to_grade.values()):
        lacking = f"{counted(short, 'distinct answer')} with fewer grades than planned"
        if records.study.state == CLOSED:
            warnings.append(f"The scores include {lacking}.")
        else:
            unfinished.append(lacking)
    graders = agreement({key: grades for key, grades in to_grade.items() if grades}, "interval")
    sections = [part for name, result in results.items() for part in _sections(name, result)]
    return Findings(
        _headline(results, counts["pending"]),
        counts,
        {"conditions": {name: asdict(result) for name, result in results.items()}}
        | {"grader_agreement": asdict(graders)},
        sections + _grader_sections(graders),
        warnings,
        f"{_what_came_in(records, answers)} The expected answer itself scored 1, and “I cannot "
        f"tell” 0, without a grader. {_grading(protocol, list(to_grade.values()))} A system's "
        "score, the primary metric, is the mean over its scored answers, times 100. "
        f"{describe_bootstrap('participants', 'documents', protocol.seed)} Holm's correction is "
        "applied within a condition. One-way ANOVA and Tukey's HSD, which treat answers as "
        "independent, are given beside them.",
        rouge_signature(
            any(item.content.get("other_references") for item in records.items.values())
        ),
        unfinished,
    )


def design(protocol: QaProtocol, items: Sequence[StudyItemRow]) -> str:
    asked = {item.document: item.content["questions"] for item in items}
    sources = sorted({question["source"] for own in asked.values() for question in own})
    lengths = {
        "unbounded": "whole (unbounded)",
        "bounded": "cut to the reference's length (bounded)",
    }
    runs = ", ".join(f"“{run}”" for run in protocol.runs)
    return (
        f"The study had {counted(sum(map(len, asked.values())), 'question')} "
        f"({'; '.join(sources)}) on {counted(len(asked), 'document')}, to be answered from a "
        f"summary alone. The summaries came from {runs} and were shown "
        f"{' or '.join(lengths[condition] for condition in protocol.conditions)}"
        f"{'; a further arm had no summary' if protocol.no_summary else ''}. The plan was for "
        f"{counted(protocol.people_per_item, 'reader')} a text. Systems were spread as evenly "
        "as possible within each participant, and nobody saw a document twice, so the full design "
        f"takes at least {counted(protocol.people_needed, 'person', 'people')}."
    )


def _what_came_in(records: Records[QaProtocol], answers: Sequence[Answer]) -> str:
    readers = Counter(item.id for _, task, item in records.responses() if task.answer)
    coverage = describe_coverage((readers[item] for item in records.items), "text", "reader")
    people = counted(len({answer.response.person.id for answer in answers}), "person", "people")
    return f"{people} gave {counted(len(answers), 'answer')}: {coverage}."


def _grading(protocol: QaProtocol, grades: Sequence[dict[str, float]]) -> str:
    if not grades:
        return "No answer needed one."
    graders = counted(len({grader for given in grades for grader in given}), "grader")
    return (
        "Other answers were to be graded 1, 0.5 or 0, blind to the system and the participant, "
        f"with a plan of {counted(protocol.graders_per_answer, 'grade')} each. {graders} took "
        f"part: {describe_coverage(map(len, grades), 'distinct answer', 'grade')}."
    )


def _observations(answers: Sequence[Answer], condition: str) -> list[Observation]:
    """The arm with no summary belongs to both conditions."""
    return [
        Observation(label_of(person), item.document, item.content["system"], 100 * answer.score)
        for answer in answers
        for person, _, item in [answer.response]
        if answer.score is not None and item.content["condition"] in (condition, None)
    ]


def _condition(
    records: Records[QaProtocol], condition: str, observations: list[Observation]
) -> ConditionResult:
    bootstrap, scores = CrossedBootstrap(observations, records.protocol.seed), defaultdict(list)
    for observation in observations:
        scores[str(observation.group)].append(observation.value)
    means = {
        name: m for name in (*records.protocol.runs, NO_SUMMARY) if (m := bootstrap.score(name))
    }
    systems = {}
    for name in sorted(means, key=lambda name: -means[name].mean):
        role = f"{condition}: {name}"
        shown = [item.content for item in records.items.values() if item.role == role]
        rouge = [
            best_scores(item["summary"], [item["reference"], *item.get("other_references", ())])
            for item in shown
            if item["reference"]
        ]
        systems[name] = SystemResult(
            score=means[name],
            rank=1 + sum(round(other.mean - means[name].mean, 9) > 0 for other in means.values()),
            answers=len(scores[name]),
            rouge=mean_scores(rouge) if rouge else None,
            words=fmean(len(" ".join(item["summary"]).split()) for item in shown) if shown else 0,
        )
    differences = {
        (first, second): estimate
        for first, second in combinations(systems, 2)
        if (estimate := bootstrap.contrast({first: 1, second: -1}))
    }
    anova, compared = compare(scores, differences)
    return ConditionResult(systems, compared, anova)


def _sections(condition: str, result: ConditionResult) -> list[Section]:
    rouge = [LABELS[metric] for metric in SHOWN_ROUGE]
    rows = [
        [
            name,
            str(system.rank),
            format_mean(system.score),
            format_interval(system.score),
            str(system.answers),
        ]
        + [f"{system.rouge[metric]:.2f}" if system.rouge else "–" for metric in SHOWN_ROUGE]
        + [f"{system.words:.1f}"]
        for name, system in result.systems.items()
    ]
    sections = [
        Section(
            f"Score by system: {condition}",
            "ROUGE and length are of the text that was shown, over all the study's documents.",
            Table(["System", "Rank", "Score", "95% interval", "Answers", *rouge, "Words"], rows),
            IntervalPlot(
                "Score", [(name, system.score) for name, system in result.systems.items()]
            ),
        )
    ]
    rows = [
        [
            " − ".join(difference.systems),
            *effect_cells(difference.difference),
            *map(format_p, (difference.holm_p, difference.tukey_p)),
        ]
        for difference in result.differences
    ]
    anova = "undefined, since the scores are too few or do not vary"
    if found := result.anova:
        anova = f"F({found.between_df}, {found.within_df}) = {found.f:z.2f}, {describe_p(found.p)}"
    if rows:
        header = ["Systems", "Difference", "95% interval", "p", "p, Holm", "p, Tukey HSD"]
        caption = (
            f"The test is the bootstrap, with Holm's correction. One-way ANOVA: {anova}. It and "
            "Tukey's HSD ignore that answers share people and documents."
        )
        sections.append(Section(f"Differences: {condition}", caption, Table(header, rows)))
    return sections


def _grader_sections(graders: Agreement) -> list[Section]:
    title = "Agreement between graders"
    caption = f"Krippendorff's alpha, for interval data: {format_coefficient(graders.alpha)}."
    if not graders.pairs:
        summary = kappa_sections(title, "grader", {"Grades": graders})
        return [replace(section, caption=f"{caption} {section.caption}") for section in summary]
    rows = [
        [
            " and ".join(pair.raters),
            str(pair.items),
            *map(format_coefficient, (pair.raw, pair.kappa)),
        ]
        for pair in graders.pairs
    ]
    table = Table(["Graders", "Answers in common", "Raw agreement", "Cohen's kappa"], rows)
    return [Section(title, caption, table)]


def _headline(results: dict[str, ConditionResult], pending: int) -> str:
    parts = [
        " and ".join(name for name, system in result.systems.items() if system.rank == 1)
        + f", {max(system.score.mean for system in result.systems.values()):.1f} ({condition})"
        for condition, result in results.items()
    ]
    if not parts:
        return "Scores appear as answers are graded."
    return f"Highest score{', before grading is done' if pending else ''}: {'; '.join(parts)}."
