"""Inference for studies in which participants and documents are crossed."""

from collections.abc import Hashable, Mapping

import numpy as np

from engine.metrics.significance import RESAMPLES, Estimate, percentile_estimate

FEW_PARTICIPANTS = 5


def crossed_bootstrap(values: Mapping[tuple[Hashable, Hashable], float], seed: int) -> Estimate:
    """Estimate the mean of values keyed by (participant, document). Cells may be missing.

    Participants and documents are resampled independently (Owen's pigeonhole bootstrap), because
    answers from one person, or on one document, are not independent. With a single participant
    or document one of the two variances cannot be seen, so only the mean is given.
    """
    cells = sorted(values.items(), key=lambda cell: repr(cell[0]))
    mean = float(np.mean([value for _, value in cells]))
    people, documents = (
        np.unique([repr(key[axis]) for key, _ in cells], return_inverse=True)[1] for axis in (0, 1)
    )
    shape = (people.max() + 1, documents.max() + 1)
    if min(shape) < 2:
        return Estimate(mean)
    totals, present = np.zeros(shape), np.zeros(shape)
    totals[people, documents] = [value for _, value in cells]
    present[people, documents] = 1
    rng = np.random.default_rng(seed)
    rows, columns = (rng.multinomial(n, np.full(n, 1 / n), RESAMPLES) for n in shape)
    sums, counts = (((rows @ table) * columns).sum(axis=1) for table in (totals, present))
    return percentile_estimate(mean, sums[counts > 0] / counts[counts > 0])
