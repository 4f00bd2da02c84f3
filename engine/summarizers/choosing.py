"""Makes one program of several executed drafts: the sound trees that promise the most ROUGE."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from heapq import nlargest
from itertools import combinations
from statistics import fmean

from engine.metrics.rouge import tokens
from engine.modules.executor import Executor
from engine.modules.interface import Candidates, Request
from engine.program.tree import Leaf, Program, Step, Tree, height, inputs_of, leaves, text_of, walk
from engine.search.step_check import Made, StepCheck
from engine.summarizers.forecast import Forecast
from engine.summarizers.overlap import Gram, grams
from engine.words import says_the_same

SENTENCES_DRAFTED = 4
MAX_TREES = 4
# How far an n-gram's chance moves with the share of a module's candidates that keep it.
AGREEMENT = 0.7
# Points of ROUGE that a step is worth. With none, most trees are one step or a bare sentence.
STEP_WORTH = 0.75


def likeliest_sentences(
    sentences: Sequence[str], eligible: Sequence[int], forecast: Forecast
) -> list[int]:
    expected = {at: forecast.rouge([sentences[at]], [[0]])[0] for at in eligible}
    return sorted(nlargest(SENTENCES_DRAFTED, eligible, key=expected.__getitem__))


def chosen_program(
    drafts: Sequence[Program],
    sentences: Sequence[str],
    forecast: Forecast,
    executor: Executor,
    check: StepCheck,
) -> Program:
    """Any part of a draft's tree may be taken. Each step keeps its module's top candidate."""
    trees = (tree for draft in drafts for tree in draft.sourced_trees())
    nodes = dict.fromkeys(node for tree in trees for node in walk(tree))
    pool = sorted(nodes, key=lambda node: (min(leaves(node)), height(node)))
    made = {
        step: Made(Request(step.module, inputs_of(step, sentences)), text_of(step, sentences))
        for step in pool
        if isinstance(step, Step)
    }
    forecast = _with_agreement(forecast, executor.candidates(m.request for m in made.values()))

    def is_sound(tree: Tree) -> bool:
        steps = Program((tree,)).steps()
        return all(step.flaw is None and check.may_stand(made[step]) for step in steps)

    def best() -> Program:
        return _best_of(_without_reworded_leaves([*filter(is_sound, pool)]), sentences, forecast)

    check.settle(lambda: (made[step] for step in best().steps()))
    return best()


def _with_agreement(forecast: Forecast, steps: Mapping[Request, Candidates]) -> Forecast:
    """The modules learned from summaries too, so what all their candidates keep is likelier."""
    shares: dict[Gram, list[float]] = defaultdict(list)
    for request, candidates in steps.items():
        kept = [set(grams(tokens(candidate.text))) for candidate in candidates]
        for gram in {gram for text in request.inputs for gram in grams(tokens(text))}:
            shares[gram].append(fmean(gram in own for own in kept))
    chances = {
        gram: chance * math.exp(AGREEMENT * (fmean(shares.get(gram, [0.5])) - 0.5))
        for gram, chance in forecast.chances.items()
    }
    return forecast._replace(chances=chances)


def _without_reworded_leaves(trees: Sequence[Tree]) -> list[Tree]:
    """A sentence stands whole only if no sound step was made of it alone."""
    reworded = {tuple(leaves(tree)) for tree in trees if isinstance(tree, Step)}
    return [tree for tree in trees if not (isinstance(tree, Leaf) and (tree.index,) in reworded)]


def _best_of(trees: Sequence[Tree], sentences: Sequence[str], forecast: Forecast) -> Program:
    texts = [text_of(tree, sentences) for tree in trees]
    clashes = {
        (first, second)
        for first, second in combinations(range(len(trees)), 2)
        if set(leaves(trees[first])) & set(leaves(trees[second]))
        or says_the_same(texts[first], texts[second])
    }

    def extended(chosen: list[int], free: Sequence[int]) -> Iterator[list[int]]:
        for at in free:
            yield [*chosen, at]
            if len(chosen) + 1 < MAX_TREES:
                later = [other for other in free if other > at and (at, other) not in clashes]
                yield from extended([*chosen, at], later)

    options = list(extended([], range(len(trees))))
    # Less one, so that a further tree must pay for itself in ROUGE.
    further = [len(Program((tree,)).steps()) - 1 for tree in trees]
    worth = [STEP_WORTH * sum(further[at] for at in option) for option in options]
    best = options[(forecast.rouge(texts, options) + worth).argmax()]
    return Program(tuple(trees[at] for at in best))
