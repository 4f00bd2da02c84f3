"""How far raters agree: raw agreement, Cohen's kappa and Krippendorff's alpha."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import median
from typing import Literal

import numpy as np
from numpy.typing import NDArray

NO_OVERLAP, UNDEFINED = "no overlap", "undefined"
MOST_RATERS_IN_PAIRS = 6

Coefficient = float | str
Ratings = Mapping[Hashable, Mapping[str, float]]


@dataclass(frozen=True, slots=True)
class PairAgreement:
    raters: tuple[str, str]
    items: int
    raw: Coefficient
    kappa: Coefficient


@dataclass(frozen=True, slots=True)
class KappaSummary:
    """Of each rater's kappa with all the others on their items, for the `raters` who have one."""

    raters: int
    median: float
    highest: float
    lowest: float
    lowest_rater: str


@dataclass(frozen=True, slots=True)
class Agreement:
    """`items` have two or more ratings, and `raw` is the share of their rating pairs that match.

    A coefficient is "no overlap" with no such item, and "undefined" if only one label was used.
    Past a handful of raters there are no `pairs`, which grow with the square, but a `summary`.
    """

    items: int
    raw: Coefficient
    alpha: Coefficient
    pairs: list[PairAgreement]
    summary: KappaSummary | None = None


def agreement(
    ratings: Ratings, level: Literal["nominal", "ordinal", "interval"] = "nominal"
) -> Agreement:
    """Measure agreement on ratings by item and then by rater. Any of them may be missing."""
    import krippendorff

    is_crowd = len(_raters(ratings)) > MOST_RATERS_IN_PAIRS
    pairs = [] if is_crowd else pair_agreements(ratings)
    if not (shared := [by_rater for by_rater in ratings.values() if len(by_rater) > 1]):
        return Agreement(0, NO_OVERLAP, NO_OVERLAP, pairs)
    labels = sorted({label for by_rater in shared for label in by_rater.values()})
    if len(labels) == 1:
        return Agreement(len(shared), 1.0, UNDEFINED, pairs)
    counts = np.array([[[*given.values()].count(label) for label in labels] for given in shared])
    sizes = counts.sum(axis=1)
    raw = (counts * (counts - 1)).sum() / (sizes * (sizes - 1)).sum()
    domain = np.array(labels, float)
    alpha = krippendorff.alpha(value_counts=counts, value_domain=domain, level_of_measurement=level)
    summary = _summary(shared, labels, counts) if is_crowd else None
    return Agreement(len(shared), float(raw), float(alpha), pairs, summary)


def pair_agreements(ratings: Ratings) -> list[PairAgreement]:
    both = defaultdict(list)
    for by_rater in ratings.values():
        for first, second in combinations(sorted(by_rater, key=_in_order), 2):
            both[first, second].append((by_rater[first], by_rater[second]))
    return [_pair(names, both[names]) for names in combinations(_raters(ratings), 2)]


def yes_no_alpha(units: Iterable[Sequence[bool]]) -> Coefficient:
    """Return Krippendorff's alpha for decisions by unit. Who made each is of no matter to it."""
    import krippendorff

    counts = np.array([(unit.count(False), unit.count(True)) for unit in units if len(unit) > 1])
    if not len(counts):
        return NO_OVERLAP
    if not counts.sum(0).all():
        return UNDEFINED
    return float(krippendorff.alpha(value_counts=counts, level_of_measurement="nominal"))


def format_coefficient(value: Coefficient) -> str:
    return value if isinstance(value, str) else f"{value:z.2f}"


def _pair(raters: tuple[str, str], labels: list[tuple[float, float]]) -> PairAgreement:
    if not labels:
        return PairAgreement(raters, 0, NO_OVERLAP, NO_OVERLAP)
    raw = float(np.mean([first == second for first, second in labels]))
    if len(np.unique(labels)) == 1:
        return PairAgreement(raters, len(labels), raw, UNDEFINED)
    from statsmodels.stats.inter_rater import to_table

    return PairAgreement(raters, len(labels), raw, _kappa(to_table(np.array(labels, float))[0]))


def _summary(
    shared: Sequence[Mapping[str, float]], labels: list[float], counts: NDArray[np.int64]
) -> KappaSummary | None:
    """A rater's table pairs each of their ratings with every other rating of the same item."""
    tables: dict[str, NDArray[np.int64]] = defaultdict(lambda: np.zeros((len(labels),) * 2, int))
    for by_rater, given in zip(shared, counts, strict=True):
        for rater, label in by_rater.items():
            own = labels.index(label)
            tables[rater][own] += given
            tables[rater][own, own] -= 1
    kappas = {
        rater: _kappa(table)
        for rater, table in tables.items()
        if table.diagonal().max() < table.sum()
    }
    lowest = min(kappas, key=lambda rater: (kappas[rater], _in_order(rater)), default=None)
    if lowest is None:
        return None
    every = kappas.values()
    return KappaSummary(len(kappas), median(every), max(every), kappas[lowest], lowest)


def _kappa(table: NDArray[np.int64]) -> float:
    from statsmodels.stats.inter_rater import cohens_kappa

    with np.errstate(all="ignore"):  # Its variances, which are not used, may divide by zero.
        return float(cohens_kappa(table, return_results=False))


def _raters(ratings: Ratings) -> list[str]:
    return sorted({rater for by_rater in ratings.values() for rater in by_rater}, key=_in_order)


def _in_order(rater: str) -> tuple[int, str]:
    """Put P2 before P10."""
    return len(rater), rater
