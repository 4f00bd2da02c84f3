"""How far the raters of one run's steps agree, as sections of the report."""

from engine.metrics.tables import Table
from study.core.agreement import Agreement, format_coefficient
from study.core.reporting.raters import kappa_sections
from study.core.reporting.report import Section
from study.kinds.faithfulness.protocol import NON_FACTUAL
from study.kinds.faithfulness.ratings import label_title


def agreement_sections(run: str, by_label: dict[str, Agreement]) -> list[Section]:
    rows = [
        [
            label_title(label),
            str(agreement.items),
            *map(format_coefficient, (agreement.raw, agreement.alpha)),
        ]
        for label, agreement in by_label.items()
    ]
    sections = [
        Section(
            f"Agreement: {run}",
            "“No overlap”: no step has two ratings. “Undefined”: every rating is the same, so "
            "chance agreement is perfect too.",
            Table(
                ["Mark", "Steps rated twice or more", "Raw agreement", "Krippendorff's alpha"], rows
            ),
        )
    ]
    pairs = {label: {p.raters: p for p in agreement.pairs} for label, agreement in by_label.items()}
    caption = "Cohen's kappa, with raw agreement in brackets."
    rows = [
        [" and ".join(raters), str(pair.items)]
        + [
            f"{format_coefficient(own[raters].kappa)} ({format_coefficient(own[raters].raw)})"
            if raters in own and own[raters].items
            else "no overlap"
            for own in pairs.values()
        ]
        for raters, pair in pairs[NON_FACTUAL].items()
    ]
    if rows:
        table = Table(["Raters", "Steps in common", *map(label_title, pairs)], rows)
        sections.append(Section(f"Agreement of each pair: {run}", caption, table))
    by_title = {label_title(label): found for label, found in by_label.items()}
    return sections + kappa_sections(f"Agreement of each rater: {run}", "rater", by_title)
