"""How far a model's answers agree with people's, beside how far people agree with each other."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from statistics import fmean
from typing import Any

from study.core.agreement import NO_OVERLAP, Coefficient, agreement

Pair = tuple[Any, Any]


@dataclass(frozen=True, slots=True)
class Measure:
    """What each participant gave, with what they were asked. `alike` runs from 0 to 1.

    With no `alike`, the answers are labels, which match or do not.
    """

    name: str
    answers: Sequence[tuple[Hashable, Any]]
    alike: Callable[[Any, Any], float] | None = None


@dataclass(frozen=True, slots=True)
class Likeness:
    """`kappa` is Cohen's, over all the pairs. Only labels have one."""

    pairs: int
    mean: Coefficient
    kappa: Coefficient | None


@dataclass(frozen=True, slots=True)
class Comparison:
    """Both sides are of the `items` that the model and some person answered."""

    items: int
    model_with_people: Likeness
    among_people: Likeness


def compare(people: Measure, model: Measure) -> Comparison:
    theirs, its = _by_item(people.answers), _by_item(model.answers)
    shared = [item for item in theirs if item in its]
    across = [pair for item in shared for pair in product(its[item], theirs[item])]
    within = [pair for item in shared for pair in combinations(theirs[item], 2)]
    return Comparison(len(shared), _likeness(across, people), _likeness(within, people))


def _by_item(answers: Iterable[tuple[Hashable, Any]]) -> dict[Hashable, list[Any]]:
    grouped: dict[Hashable, list[Any]] = {}
    for item, answer in answers:
        grouped.setdefault(item, []).append(answer)
    return grouped


def _likeness(pairs: Sequence[Pair], measure: Measure) -> Likeness:
    if not pairs:
        return Likeness(0, NO_OVERLAP, None if measure.alike else NO_OVERLAP)
    if alike := measure.alike:
        return Likeness(len(pairs), fmean(alike(*pair) for pair in pairs), None)
    [found] = agreement({at: {"a": a, "b": b} for at, (a, b) in enumerate(pairs)}).pairs
    return Likeness(len(pairs), found.raw, found.kappa)
