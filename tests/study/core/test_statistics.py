import numpy as np
import pytest
from scipy import stats

from engine.metrics.significance import Estimate
from study.core import statistics
from study.core.statistics import CrossedBootstrap, Observation, small_sample_warnings
from study.kinds.simulation.power import PowerSettings, estimate_power


def cells(table, group="all"):
    return [
        Observation(f"{group}{person}", str(document), group, value)
        for (person, document), value in np.ndenumerate(table)
    ]


def estimate(table):
    return CrossedBootstrap(cells(table), seed=0).contrast({"all": 1})


def test_the_estimate_is_the_plain_mean_and_does_not_depend_on_order():
    some = cells([[1.0, 2.0], [9.0, 0.0]])[:3]
    found = CrossedBootstrap(some, seed=0).score("all")
    assert found.mean == 4
    assert found == CrossedBootstrap(reversed(some), seed=0).score("all")


def test_a_design_in_which_each_does_few_documents_gets_the_same_interval(monkeypatch):
    rng = np.random.default_rng(3)
    few = [Observation(str(n // 3), str(n % 90), "all", rng.normal(50, 9)) for n in range(180)]
    sparse = CrossedBootstrap(few, seed=0).score("all")
    monkeypatch.setattr(statistics, "_SPARSE_SHARE", 0)
    full = CrossedBootstrap(few, seed=0).score("all")
    assert (sparse.low, sparse.high) == pytest.approx((full.low, full.high), rel=1e-12)


@pytest.mark.parametrize("turn", [np.array, np.transpose])
def test_with_one_factor_varying_it_is_a_t_test_over_that_factor(turn):
    effects = np.random.default_rng(1).normal(2, 5, 6)
    found, theirs = estimate(turn(np.tile(effects, (30, 1)))), stats.ttest_1samp(effects, 0)
    assert (found.low, found.high) == pytest.approx(tuple(theirs.confidence_interval()), abs=0.15)
    assert found.p == pytest.approx(theirs.pvalue, rel=0.1)


def test_with_both_varying_it_is_the_quasi_f_test_of_a_two_way_anova():
    rng = np.random.default_rng(2)
    table = 3 + rng.normal(0, 4, (9, 1)) + rng.normal(0, 4, 12) + rng.normal(0, 8, (9, 12))
    rows, columns = table.mean(axis=1), table.mean(axis=0)
    residuals = table - rows[:, None] - columns + table.mean()
    people, documents = rows.var(ddof=1) / 9, columns.var(ddof=1) / 12
    variance = people + documents - (residuals**2).sum() / (8 * 11) / table.size
    freedom = variance**2 / (people**2 / 8 + documents**2 / 11)
    found = estimate(table)
    margin = stats.t.ppf(0.975, freedom) * variance**0.5
    assert found.high - found.mean == pytest.approx(margin, rel=0.03)


def test_people_are_resampled_within_their_arm():
    first, second = np.random.default_rng(3).normal([[0], [40]], 5, (2, 7))
    both = cells(np.tile(first, (4, 1)).T, "a") + cells(np.tile(second, (4, 1)).T, "b")
    arms = {result.person: result.group for result in both}
    found = CrossedBootstrap(both, 0, arms).contrast({"b": 1, "a": -1})
    theirs = stats.ttest_ind(second, first).confidence_interval()
    assert (found.low, found.high) == pytest.approx(tuple(theirs), abs=0.15)


@pytest.mark.parametrize("table", [[[1.0, 3.0]], [[1.0], [3.0]], [[2.0, 2.0], [2.0, 2.0]]])
def test_one_person_one_document_or_no_variation_gives_no_interval(table):
    assert estimate(table) == Estimate(2.0)


def test_groups_that_no_resample_holds_together_give_no_interval():
    square = [Observation(str(p), str(d), (p + d) % 2, p + 2 * d) for p, d in np.ndindex(2, 2)]
    assert CrossedBootstrap(square, seed=0).contrast({0: 1, 1: -1}) == Estimate(0)


def test_too_few_people_are_warned_of():
    [warning] = small_sample_warnings(3, 31, "raters", "programs")
    assert warning.startswith("Too few raters to resample well: 3.")
    assert small_sample_warnings(8, 8, "raters", "programs") == []


@pytest.mark.parametrize(
    ("design", "people", "documents"), [("controlled", 24, 8), ("paper", 8, 12), ("qa", 10, 20)]
)
def test_the_main_test_keeps_its_level_and_finds_a_planted_effect(design, people, documents):
    """With these spreads a test that ignored either factor would reject far too often."""
    spreads = {"person_effect_sd": 7, "document_effect_sd": 7, "noise_sd": 8}
    found = estimate_power(
        PowerSettings(design=design, people=people, documents=documents, effect=16, **spreads)
    )
    assert found.false_positives.low <= 0.05
    assert found.power.share >= 0.9
