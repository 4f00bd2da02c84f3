"""What a report is made of. Each kind of study fills these in, and the same code shows them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from engine.metrics.significance import Estimate
from engine.metrics.tables import Table, format_p


@dataclass(frozen=True, slots=True)
class IntervalPlot:
    """Means with their intervals, one a row, and named lines to compare them with."""

    axis: str
    rows: Sequence[tuple[str, Estimate]]
    lines: Sequence[tuple[str, float]] = ()


@dataclass(frozen=True, slots=True)
class HeatMap:
    """Each cell has a share from 0 to 1 and the text to write on it, or is None."""

    rows: Sequence[str]
    columns: Sequence[str]
    cells: Sequence[Sequence[tuple[float, str] | None]]


@dataclass(frozen=True, slots=True)
class Section:
    """`is_text` marks a table of what people typed, whose cells are never taken for figures."""

    title: str
    caption: str
    table: Table
    plot: IntervalPlot | HeatMap | None = None
    is_text: bool = False


@dataclass(frozen=True, slots=True)
class Findings:
    """`figures` holds every number unrounded, as JSON. `analysis` ends the methods paragraph.

    `unfinished` has a clause for each piece of work that the figures still wait for.
    """

    headline: str
    counts: dict[str, int]
    figures: dict[str, Any]
    sections: list[Section]
    warnings: list[str]
    analysis: str
    signature: str
    unfinished: Sequence[str] = ()


def not_final(reasons: Sequence[str]) -> str:
    """Return the sentence that opens a caption, with its space, or nothing for a final result."""
    return f"Not final: {'; '.join(reasons)}. " if reasons else ""


def format_interval(estimate: Estimate | None, style: str = "z.2f") -> str:
    if estimate is None or estimate.low is None:
        return "n/a"
    return f"{estimate.low:{style}} to {estimate.high:{style}}"


def format_mean(estimate: Estimate | None, style: str = "z.2f") -> str:
    return "n/a" if estimate is None else f"{estimate.mean:{style}}"


def effect_cells(estimate: Estimate | None) -> list[str]:
    """Return the cells for a difference, its interval and its p-value."""
    p = format_p(estimate.p if estimate else None)
    return [format_mean(estimate, "+z.2f"), format_interval(estimate, "+z.2f"), p]


def describe_effect(estimate: Estimate) -> str:
    mean, interval, _ = effect_cells(estimate)
    if estimate.p is None:
        return f"{mean} (too little data or variation for an interval)"
    return f"{mean} (95% interval {interval}, {describe_p(estimate.p)})"


def describe_p(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


@dataclass(frozen=True, slots=True)
class Report:
    study: str
    kind: str
    kind_title: str
    primary_metric: str
    headline: str
    counts: dict[str, int]
    figures: dict[str, Any]
    sections: list[Section]
    warnings: list[str]
    methods: str
    signature: str

    def as_json(self) -> dict[str, Any]:
        first = {name: getattr(self, name) for name in ("study", "kind", "primary_metric")}
        last = {name: getattr(self, name) for name in ("warnings", "methods", "signature")}
        whole = first | {"headline": self.headline} | self.counts | self.figures | last
        plain: dict[str, Any] = json.loads(json.dumps(whole, allow_nan=False))
        return plain
