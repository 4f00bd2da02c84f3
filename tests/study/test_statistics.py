import numpy as np
import pytest
from scipy import stats

from engine.metrics.significance import Estimate
from study.statistics import crossed_bootstrap


def cells(table):
    return {key: float(value) for key, value in np.ndenumerate(table)}


def test_the_estimate_is_the_plain_mean_and_does_not_depend_on_order():
    values = {("P1", "a"): 1.0, ("P1", "b"): 2.0, ("P2", "a"): 9.0}
    estimate = crossed_bootstrap(values, seed=0)
    assert estimate.mean == 4
    assert estimate == crossed_bootstrap(dict(reversed(values.items())), seed=0)


@pytest.mark.parametrize("turn", [np.array, np.transpose])
def test_with_one_factor_varying_it_agrees_with_scipy_over_that_factor(turn):
    effects = np.random.default_rng(1).normal(2, 5, 12)
    estimate = crossed_bootstrap(cells(turn(np.tile(effects, (30, 1)))), seed=0)
    theirs = stats.bootstrap([effects], np.mean, method="percentile", rng=0).confidence_interval
    assert (estimate.low, estimate.high) == pytest.approx(tuple(theirs), abs=0.1)


def test_a_true_null_is_seldom_rejected_and_a_large_effect_is_found():
    rng = np.random.default_rng(0)

    def rejects(effect):
        table = (
            effect + rng.normal(0, 3, (10, 1)) + rng.normal(0, 3, 12) + rng.normal(0, 8, (10, 12))
        )
        return crossed_bootstrap(cells(table), seed=0).p < 0.05

    assert np.mean([rejects(0) for _ in range(150)]) <= 0.07
    assert np.mean([rejects(6) for _ in range(30)]) >= 0.8


def test_one_participant_gives_no_interval():
    assert crossed_bootstrap({("P1", "a"): 1.0, ("P1", "b"): 3.0}, seed=0) == Estimate(2.0)
