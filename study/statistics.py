"""Inference for studies in which participants and documents are crossed."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.metrics.significance import RESAMPLES, Estimate, percentile_estimate

FEW_PARTICIPANTS = 8
FEW_DOCUMENTS = 8

Floats = NDArray[np.float64]


class Observation(NamedTuple):
    """`group` is the mean that the value counts towards, such as a phase or a system."""

    person: str
    document: str
    group: Hashable
    value: float
    weight: float = 1.0


class CrossedBootstrap:
    """Each group's mean, under resampling of participants and of documents (Owen's pigeonhole).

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
        for one in sorted(observations, key=lambda one: (one.person, one.document, one.value)):
            self._groups[one.group].append(one)
        every = [one for group in self._groups.values() for one in group]
        self._people = _numbered(one.person for one in every)
        self._documents = _numbered(one.document for one in every)
        rng = np.random.default_rng(seed)
        by_person = [repr(strata[person]) if strata else "" for person in self._people]
        self._rows = _weights(by_person, resamples, rng)
        self._columns = _weights([""] * len(self._documents), resamples, rng)
        self._resampled: dict[Hashable, Floats] = {}

    def mean(self, group: Hashable) -> Estimate | None:
        """Return the plain mean and its interval, or None if the group has no observation."""
        found = self.contrast({group: 1})
        return found and Estimate(found.mean, found.low, found.high)

    def contrast(self, coefficients: Mapping[Hashable, float]) -> Estimate | None:
        """Estimate a weighted sum of group means, such as after minus before, and test it.

        With one person or one document in a group, a variance cannot be seen: no interval.
        """
        if any(group not in self._groups for group in coefficients):
            return None
        mean = sum(weight * self._plain_mean(group) for group, weight in coefficients.items())
        if any(
            len({one[factor] for one in self._groups[group]}) < 2
            for group in coefficients
            for factor in (0, 1)
        ):
            return Estimate(mean)
        drawn = np.sum([c * self._draws(group) for group, c in coefficients.items()], axis=0)
        # Rounded, so that equal means reached by different sums differ by exactly nothing.
        return percentile_estimate(mean, drawn[~np.isnan(drawn)].round(9))

    def _plain_mean(self, group: Hashable) -> float:
        members = self._groups[group]
        return float(np.average([o.value for o in members], weights=[o.weight for o in members]))

    def _draws(self, group: Hashable) -> Floats:
        """A resample that holds none of the group's observations gives NaN."""
        if group not in self._resampled:
            totals, weights = np.zeros((2, len(self._people), len(self._documents)))
            for one in self._groups[group]:
                cell = self._people[one.person], self._documents[one.document]
                totals[cell] += one.weight * one.value
                weights[cell] += one.weight
            above, below = (
                np.einsum("rd,rd->r", self._rows @ table, self._columns)
                for table in (totals, weights)
            )
            self._resampled[group] = above / np.where(below > 0, below, np.nan)
        return self._resampled[group]


def small_sample_warnings(people: int, documents: int, who: str, what: str) -> list[str]:
    """`who` and `what` name the two factors, as in "participants in an arm" and "programs"."""
    return [
        f"Too few {noun} to resample: {count}. With one there is no interval, and with fewer than "
        f"{enough} an interval can be too narrow and a p-value too small."
        for count, enough, noun in [
            (people, FEW_PARTICIPANTS, who),
            (documents, FEW_DOCUMENTS, what),
        ]
        if 0 < count < enough
    ]


def _numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(sorted(set(names)))}


def _weights(strata: list[str], resamples: int, rng: np.random.Generator) -> Floats:
    weights = np.ones((resamples, len(strata)))
    for stratum in sorted(set(strata)):
        members = [index for index, own in enumerate(strata) if own == stratum]
        if (n := len(members)) > 1:
            weights[:, members] = rng.multinomial(n - 1, np.full(n, 1 / n), resamples) * n / (n - 1)
    return weights
