"""What a report says about the people: who started, how far they got, and whom to look at."""

from collections import Counter, defaultdict
from statistics import median
from typing import Any

from engine.metrics.tables import Table
from engine.wording import counted
from study.core.protocol import CHECK_ATTEMPTS
from study.core.records import (
    ABANDONED,
    ACTIVE,
    ATTENTION,
    CHECK,
    DECLINED,
    ERASED,
    EXCLUDED,
    FINISHED,
    INSTRUCTIONS,
    RELEASED,
    SCREENED_OUT,
    TUTORIAL,
    Records,
    label_of,
)
from study.core.reporting.raters import listed
from study.core.reporting.report import Section
from study.service.kinds import KINDS

STATUSES = (FINISHED, ACTIVE, ABANDONED, RELEASED, SCREENED_OUT, EXCLUDED, ERASED)


def people_figures(records: Records[Any]) -> dict[str, Any]:
    return {
        "people": by_status(records),
        "median_seconds": _median_seconds(records),
        "exclusions": [{"participant": who, "reason": why} for who, why in _exclusions(records)],
    }


def by_status(records: Records[Any]) -> dict[str, int]:
    """Count those who consented. A link may be released, excluded or erased before it is used."""
    statuses = Counter(records.statuses[person] for person in records.started)
    return {status: statuses[status] for status in STATUSES}


def people_sections(records: Records[Any]) -> list[Section]:
    sections = []
    if records.started:
        people = by_status(records)
        who, caption = "People", "Everyone who consented."
        if records.study.taken_by:
            who, caption = "Model", "Every participant that started."
        caption += " The answers of those who are excluded are in no figure."
        if (seconds := _median_seconds(records)) is not None:
            caption += f" The median time on an answered item is {seconds:.0f} s."
        table = Table(["", *map(str.capitalize, people)], [[who, *map(str, people.values())]])
        sections.append(Section("Participants", caption, table))
    if rows := _exclusions(records):
        sections.append(Section("Exclusions", "", Table(["Who", "Reason"], rows), is_text=True))
    return sections


def people_warnings(records: Records[Any]) -> list[str]:
    marked = defaultdict(list)
    for person in records.participants:
        failed = "failed an attention check" * bool(records.attention_failures(person))
        for mark in filter(None, (failed, records.skipping_flag(person))):
            if person.exclusion is None:
                marked[mark].append(label_of(person))
    return [
        f"{mark.capitalize()} and still included: {', '.join(labels)}."
        for mark, labels in marked.items()
    ]


def procedure(records: Records[Any]) -> str:
    """Return the sentences of the methods paragraph on what people did."""
    told = ["Nobody has taken part yet."]
    if records.started:
        fates = ", ".join(f"{n:,} {status}" for status, n in by_status(records).items() if n)
        told = [f"{counted(len(records.started), 'person', 'people')} started ({fates})."]
        told += _steps_taken(records)
    if declined := list(records.statuses.values()).count(DECLINED):
        told.append(f"{counted(declined, 'person', 'people')} declined consent.")
    if frozen_at := records.study.frozen_at:
        told.append(
            f"The protocol and the primary metric were frozen on {frozen_at:%Y-%m-%d}, when the "
            "first person consented."
        )
    return " ".join(told)


def _steps_taken(records: Records[Any]) -> list[str]:
    protocol = records.protocol
    kept = [p for p in records.participants if p.consented_at and p.exclusion is None]
    if not kept:
        return []

    def done(phase: str, number: int = 1) -> int:
        return sum(
            any(
                t.finished_at for t in records.tasks[p.id] if (t.phase, t.number) == (phase, number)
            )
            for p in kept
        )

    def passes(phase: str) -> list[bool]:
        return [answer["passed"] for person in kept for answer in records.answers_in(person, phase)]

    steps = [f"{done(INSTRUCTIONS):,} read the instructions"]
    if protocol.tutorial:
        last = KINDS[protocol.kind].tutorial[-1].number
        steps.append(f"{done(TUTORIAL, last):,} did a tutorial on made-up sentences")
    if protocol.comprehension:
        questions = counted(len(protocol.comprehension), "comprehension question")
        steps.append(f"{sum(passes(CHECK)):,} passed {questions} within {CHECK_ATTEMPTS} attempts")
    told = [f"Of the {len(kept):,} who consented and are included, {listed(steps)}."]
    if protocol.attention_checks:
        met = passes(ATTENTION)
        told.append(
            f"With {counted(protocol.attention_checks, 'attention check')} planned for each, they "
            f"met {len(met):,} in all and failed {met.count(False):,}."
        )
    if skips := sum(bool(task.skip_reason) for _, task, _ in records.responses()):
        told.append(f"They skipped {counted(skips, 'item')}.")
    return told


def _median_seconds(records: Records[Any]) -> float | None:
    answered = (task for _, task, _ in records.responses() if task.answer)
    times = [records.clock.seconds_on(task) or 0 for task in answered]
    return median(times) if times else None


def _exclusions(records: Records[Any]) -> list[tuple[str, str]]:
    return [(label_of(person), person.exclusion) for person in records.people if person.exclusion]
