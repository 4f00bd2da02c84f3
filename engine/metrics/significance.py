"""Bootstrap intervals and paired tests over documents."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 10_000
ENOUGH_DOCUMENTS = 20
_RESAMPLES_AT_ONCE = 200


@dataclass(frozen=True, slots=True)
class Estimate:
    """The plain mean, its 95% interval, and the two-sided p-value against zero."""

    mean: float
    low: float | None = None
    high: float | None = None
    p: float | None = None


def small_sample_warning(documents: int) -> str:
    """Return nothing if there are enough. Two documents that agree would give p < 0.001."""
    if not 1 < documents < ENOUGH_DOCUMENTS:
        return ""
    return f"On only {documents} documents, intervals are too narrow and p-values too small."


def percentile_estimate(mean: float, resampled: NDArray[np.float64]) -> Estimate:
    low, high = np.percentile(resampled, [2.5, 97.5])
    beyond_zero = min(np.sum(resampled <= 0), np.sum(resampled >= 0))
    p = min(2 * (beyond_zero + 1) / (len(resampled) + 1), 1.0)
    return Estimate(mean, float(low), float(high), float(p))


def bootstrap_mean(
    totals: Sequence[float], seed: int, counts: Sequence[int] | None = None
) -> Estimate:
    """Estimate a mean over documents or, given each one's `counts`, a mean over their items.

    Applied to the differences between two systems, this is the paired bootstrap test.
    """
    from scipy import stats  # It is slow to import, and only reports need it.

    columns = (np.array(totals, float), np.array(counts or [1] * len(totals), float))
    mean = float(columns[0].sum() / columns[1].sum())
    if len(totals) < 2:
        return Estimate(mean)
    result = stats.bootstrap(
        columns,
        lambda total, count, axis: total.sum(axis) / count.sum(axis),
        paired=True,
        method="percentile",
        n_resamples=RESAMPLES,
        batch=_RESAMPLES_AT_ONCE,
        rng=seed,
    )
    return percentile_estimate(mean, result.bootstrap_distribution)
