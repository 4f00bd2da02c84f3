"""Inference for studies in which participants and documents are crossed."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.metrics.significance import RESAMPLES, Estimate

FEW_PARTICIPANTS = 8
FEW_DOCUMENTS = 8
_ROUNDING_ERROR = 1e-9
_FEWEST_WHOLE_RESAMPLES = 0.25
_SPARSE_SHARE = 0.05

Floats = NDArray[np.float64]


class Observation(NamedTuple):
    """`group` is the mean that the value counts towards, such as a phase or a system."""

    person: str
    document: str
    group: Hashable
    value: float
    weight: float = 1.0


class _Spread(NamedTuple):
    standard_error: float
    degrees_of_freedom: float

    @property
    def t(self) -> float:
        from scipy import stats  # It is slow to import, and only reports need it.

        return float(stats.t.ppf(0.975, self.degrees_of_freedom))


class CrossedBootstrap:
    """Each group's mean, under resampling of participants and of documents.

    Answers from one person, or on one document, are not independent, so the two are drawn
    independently of each other, and people within their `strata`. A resample draws n - 1 of n,
    which undoes the bootstrap's understatement of the variance of a small sample.
    """

    def __init__(
        self,
        observations: Iterable[Observation],
        seed: int,
        strata: Mapping[str, Hashable] | None = None,
        resamples: int = RESAMPLES,
    ) -> None:
        self._groups: dict[Hashable, list[Observation]] = defaultdict(list)
        for row in sorted(observations, key=lambda row: (row.person, row.document, row.value)):
            self._groups[row.group].append(row)
        every = [row for group in self._groups.values() for row in group]
        self._people = _numbered(row.person for row in every)
        self._documents = _numbered(row.document for row in every)
        self._strata = {person: repr(strata[person]) if strata else "" for person in self._people}
        rng = np.random.default_rng(seed)
        self._rows = _weights(list(self._strata.values()), resamples, rng)
        self._columns = _weights([""] * len(self._documents), resamples, rng)
        self._resampled: dict[Hashable, Floats] = {}

    def contrast(self, coefficients: Mapping[Hashable, float]) -> Estimate | None:
        """Estimate a weighted sum of group means, such as after minus before, and test it.

        Return None if a group is empty, and no interval where no variance can be seen.
        """
        from scipy import stats

        if any(group not in self._groups for group in coefficients):
            return None
        mean = sum(weight * self._plain_mean(group) for group, weight in coefficients.items())
        if (spread := self._spread(coefficients)) is None or not spread.standard_error:
            return Estimate(mean)
        margin = spread.t * spread.standard_error
        p = 2 * stats.t.sf(abs(mean) / spread.standard_error, spread.degrees_of_freedom)
        return Estimate(mean, mean - margin, mean + margin, float(p))

    def score(self, group: Hashable) -> Estimate | None:
        """Return the plain mean of scores from 0 to 100, and its interval."""
        found = self.contrast({group: 1})
        if found is None or found.low is None or found.high is None:
            return found
        return Estimate(found.mean, max(found.low, 0.0), min(found.high, 100.0))

    def share(self, group: Hashable) -> Estimate | None:
        """Return the share of ones, with Wilson's interval for the sample's effective size.

        If all the values are equal, no resample varies, and each document counts as one trial.
        """
        from statsmodels.stats.proportion import proportion_confint

        if group not in self._groups:
            return None
        share, members = self._plain_mean(group), self._groups[group]
        if (spread := self._spread({group: 1})) is None:
            return Estimate(share)
        size: float = len({row.document for row in members})
        if spread.standard_error:
            margin_in_z = spread.t * spread.standard_error / _Spread(1, np.inf).t
            size = min(share * (1 - share) / margin_in_z**2, len(members))
        low, high = proportion_confint(share * size, size, method="wilson")
        return Estimate(share, min(float(low), share), max(float(high), share))

    def _spread(self, coefficients: Mapping[Hashable, float]) -> _Spread | None:
        """Return None if a group has one person or one document, or is in too few resamples.

        Resampling both factors counts the noise of single answers three times: with people, with
        documents and in their interaction. Counting it once keeps the test's power. Student's t,
        with Satterthwaite's degrees of freedom, keeps its level when one factor is small.
        """
        groups = [self._groups[group] for group in coefficients]
        if any(len({row[factor] for row in group}) < 2 for group in groups for factor in (0, 1)):
            return None
        draws = np.sum([c * self._draws(group) for group, c in coefficients.items()], axis=0)
        is_whole = ~np.isnan(draws).any(axis=0)
        if is_whole.mean() < _FEWEST_WHOLE_RESAMPLES:
            return None
        people, documents, both = draws[:, is_whole]
        noise = np.var(both - people - documents)
        variance = max(people.var() + documents.var() - noise, people.var(), documents.var())
        if variance < _ROUNDING_ERROR:
            return _Spread(0.0, np.inf)
        who = {row.person for group in groups for row in group}
        people_df = max(len(who) - len({self._strata[person] for person in who}), 1)
        documents_df = len({row.document for group in groups for row in group}) - 1
        doubt = people.var() ** 2 / people_df + documents.var() ** 2 / documents_df
        return _Spread(sqrt(variance), max(float(variance**2 / doubt), 1.0))

    def _plain_mean(self, group: Hashable) -> float:
        members = self._groups[group]
        return float(np.average([o.value for o in members], weights=[o.weight for o in members]))

    def _draws(self, group: Hashable) -> Floats:
        """Return the means with people, with documents, and with both resampled: a row each.

        A resample that holds none of the group's observations gives NaN.
        """
        if group not in self._resampled:
            totals, weights = np.zeros((2, len(self._people), len(self._documents)))
            for row in self._groups[group]:
                cell = self._people[row.person], self._documents[row.document]
                totals[cell] += row.weight * row.value
                weights[cell] += row.weight
            above, below = self._sums(totals), self._sums(weights)
            self._resampled[group] = above / np.where(below > 0, below, np.nan)
        return self._resampled[group]

    def _sums(self, table: Floats) -> Floats:
        from scipy.sparse import csr_array

        # Where each person does a few of many documents, a full product grows with their square.
        is_sparse = np.count_nonzero(table) < _SPARSE_SHARE * table.size
        by_document = self._rows @ (csr_array(table) if is_sparse else table)
        both = np.einsum("rd,rd->r", by_document, self._columns)
        return np.array([self._rows @ table.sum(axis=1), self._columns @ table.sum(axis=0), both])


def describe_bootstrap(people: str, documents: str, seed: int) -> str:
    """Return the sentence for a methods paragraph. The arguments name the two factors."""
    return (
        f"Standard errors come from {RESAMPLES:,} bootstrap resamples (seed {seed}) of {people} "
        f"and {documents}, drawn independently as crossed factors, with the residual variance "
        "counted once. Intervals (95%) and two-sided tests use Student's t with Satterthwaite's "
        "degrees of freedom."
    )


def small_sample_warnings(people: int, documents: int, who: str, what: str) -> list[str]:
    """`who` and `what` name the two factors, as in "participants in an arm" and "programs"."""
    return [
        f"Too few {noun} to resample well: {count}. With fewer than {enough}, intervals and "
        "p-values are rough, and with one there are none."
        for count, enough, noun in [
            (people, FEW_PARTICIPANTS, who),
            (documents, FEW_DOCUMENTS, what),
        ]
        if 0 < count < enough
    ]


def _numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(sorted(set(names)))}


def _weights(strata: list[str], resamples: int, rng: np.random.Generator) -> Floats:
    weights = np.ones((resamples, len(strata)), order="F")  # The order of a sparse product.
    for stratum in sorted(set(strata)):
        members = [index for index, own in enumerate(strata) if own == stratum]
        if (n := len(members)) > 1:
            weights[:, members] = rng.multinomial(n - 1, np.full(n, 1 / n), resamples) * n / (n - 1)
    return weights
