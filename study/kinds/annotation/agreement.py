"""How far people who explain the same sentence agree on its sources, modules and whole tree."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from statistics import fmean

from engine.metrics.rouge import f_score
from engine.metrics.significance import Estimate
from engine.metrics.structure import LABELS, modules_in, parts_of
from engine.program.tree import NoSource, Root, leaves
from study.core.agreement import UNDEFINED, Coefficient, yes_no_alpha
from study.core.statistics import CrossedBootstrap, Observation
from study.kinds.annotation.answers import Annotated


@dataclass(frozen=True, slots=True)
class TreeAgreement:
    """`alpha` is corrected for chance and `raw` is not. Whole trees have no chance level."""

    raw: Estimate | None
    alpha: Coefficient


def tree_agreement(annotated: Sequence[Annotated], seed: int) -> dict[str, TreeAgreement]:
    """Return the agreement by each metric of structure, on the documents that people share."""
    shared = [summary for summary in annotated if len(summary.programs) > 1]
    bootstrap = CrossedBootstrap(chain.from_iterable(map(_observations, shared)), seed)
    sentences = [(summary, trees) for summary in shared for trees in _by_sentence(summary)]
    sources = (
        [index in used for used in cited]
        for summary, trees in sentences
        for cited in [[set(leaves(tree)) for tree in trees]]
        for index in range(len(summary.item.sentences))
    )
    modules = (
        [module in modules_in(tree) for tree in trees]
        for summary, trees in sentences
        for module in summary.item.arities
    )
    alphas = {"leaf_f1": yes_no_alpha(sources), "module_match": yes_no_alpha(modules)}
    return {
        metric: TreeAgreement(bootstrap.score(metric), alphas.get(metric, UNDEFINED))
        for metric in LABELS
    }


def no_source_alpha(annotated: Sequence[Annotated]) -> Coefficient:
    sentences = (trees for summary in annotated for trees in _by_sentence(summary))
    return yes_no_alpha([isinstance(tree, NoSource) for tree in trees] for trees in sentences)


def _by_sentence(summary: Annotated) -> Iterator[tuple[Root, ...]]:
    return zip(*(program.trees for program in summary.programs.values()), strict=True)


def _observations(summary: Annotated) -> Iterator[Observation]:
    """Yield how far each person agrees, on average, with the others on this document."""
    sentences = [[parts_of(tree) for tree in trees] for trees in _by_sentence(summary)]
    for metric in LABELS:
        means = (_mean_f1s([parts[metric] for parts in people]) for people in sentences)
        for person, *own in zip(summary.programs, *means, strict=True):
            yield Observation(person, summary.document, metric, fmean(own))


def _mean_f1s(sets: Sequence[set[Hashable]]) -> Iterator[float]:
    """Yield each set's mean F1 with the others.

    F1s with sets of one size share a denominator, so they are summed with no visit to each pair.
    """
    by_size: dict[int, Counter[Hashable]] = defaultdict(Counter)
    for parts in sets:
        by_size[len(parts)].update(parts)
    for own in sets:
        shared = {size: sum(held[part] for part in own) for size, held in by_size.items()}
        shared[len(own)] -= len(own)
        total = sum(f_score(count, len(own), size) for size, count in shared.items())
        yield total / (len(sets) - 1)
