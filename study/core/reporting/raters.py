"""What the reports of several kinds say about the people who rate, grade or annotate."""

from collections import Counter
from collections.abc import Iterable, Mapping

from engine.metrics.tables import Table
from engine.wording import counted
from study.core.agreement import Agreement, format_coefficient
from study.core.reporting.report import Section

MOST_SIZES_LISTED = 4


def describe_coverage(sizes: Iterable[int], item: str, answer: str) -> str:
    """Say how many answers the items have, as in "5 steps had 2 ratings and 1 had none"."""
    items = Counter(sizes)
    found = sorted(items.keys() - {0}, reverse=True)
    groups = [(items[size], counted(size, answer)) for size in found]
    if len(groups) > MOST_SIZES_LISTED:
        groups = [(items.total() - items[0], f"{found[-1]:,} to {counted(found[0], answer)}")]
    if items[0] or not groups:
        groups.append((items[0], "none" if groups else f"no {answer}"))
    return listed(
        f"{f'{count:,}' if at else counted(count, item)} had {size}"
        for at, (count, size) in enumerate(groups)
    )


def listed(parts: Iterable[str]) -> str:
    *first, last = parts
    return f"{', '.join(first)} and {last}" if first else last


def kappa_sections(title: str, who: str, by_subject: Mapping[str, Agreement]) -> list[Section]:
    """Return the summary that stands in for the table of pairs, if there is one."""
    rows = [
        [
            subject,
            str(summary.raters),
            *map(format_coefficient, (summary.median, summary.highest, summary.lowest)),
            summary.lowest_rater,
        ]
        for subject, found in by_subject.items()
        if (summary := found.summary)
    ]
    header = ["On", f"{who.capitalize()}s", "Median", "Highest", "Lowest", f"Lowest {who}"]
    caption = (
        f"Cohen's kappa of each {who} with all the others who judged the same items, pooled. A "
        f"{who} has none if they and those others used one label only."
    )
    return [Section(title, caption, Table(header, rows))] if rows else []


def outlived_warnings(rulings: int, item: str) -> list[str]:
    if not rulings:
        return []
    return [
        f"Ruled on before someone was excluded or erased: {counted(rulings, item)}. Nobody who "
        "remains gave the answer that was chosen. A ruling stands while anyone's answer is left, "
        "so review these under Adjudication."
    ]
