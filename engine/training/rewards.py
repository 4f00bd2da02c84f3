"""What a generated program is worth, found without running a module.

A search leaves thousands of steps in the store. A step that is not there is stood in for by its
inputs' words, each kept with the chance that the module was measured to keep a word.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, pairwise
from statistics import fmean
from typing import NamedTuple

import numpy as np

from engine.corpus.document import Document
from engine.metrics.rouge import tokens
from engine.modules.execution import execute_stored
from engine.modules.interface import StepStore
from engine.program.tree import Leaf, Program, Step, Tree, inputs_of, leaves, text_of, walk
from engine.summarizers.overlap import Bag, Overlap
from engine.words import says_the_same


class Habit(NamedTuple):
    """A module's output length as a line over its input length, and what else it tends to do.

    `lifts` says, for unigrams and bigrams and for each input, how much likelier than another
    an n-gram of the reference is to survive.
    """

    slope: float
    intercept: float
    lifts: list[list[float]]
    flaw_rate: float

    def share_kept(self, length: float) -> float:
        return min(max(self.slope + self.intercept / max(length, 1), 0.05), 1.0)


class Worth(NamedTuple):
    rouge1: float
    rouge2: float
    flaws: float
    repeats: int
    reversals: int


def measure_habits(steps: Iterable[tuple[Document, Step]]) -> dict[str, Habit]:
    """Fit each module's habit to some of its executed steps."""
    by_module = defaultdict(list)
    for document, step in steps:
        overlap = Overlap(document.reference)
        texts = [*inputs_of(step, document.sentences), text_of(step, document.sentences)]
        bags = np.stack([overlap.bag(tokens(text)) for text in texts])
        counts = bags[:, : overlap.unigrams].sum(1), bags[:, overlap.unigrams : -1].sum(1)
        by_module[step.module].append(([*counts, bags[:, -1]], step.flaw is not None))
    return {
        module: _habit(np.array([row for row, _ in rows]), fmean(flaw for _, flaw in rows))
        for module, rows in by_module.items()
    }


def _habit(counts: Bag, flaw_rate: float) -> Habit:
    """`counts` is indexed by step, then unigrams, bigrams or length, then input or output."""
    from scipy.optimize import nnls

    lengths = counts[:, 2, :-1].sum(1)
    (slope, intercept), _ = nnls(np.stack([lengths, np.ones_like(lengths)], 1), counts[:, 2, -1])
    line = Habit(float(slope), float(intercept), [], flaw_rate)
    shares = np.array([line.share_kept(length) for length in lengths])[:, None]
    lifts = []
    for order in (0, 1):
        given, kept = shares * counts[:, order, :-1], counts[:, order, -1]
        weights, _ = nnls(given, kept)
        # Least squares favours the steps with many matches. The total must be right too.
        lifts.append((weights * kept.sum() / max((given @ weights).sum(), 1e-6)).tolist())
    return line._replace(lifts=lifts)


def worths(
    groups: Sequence[tuple[Document, Sequence[Program]]],
    store: StepStore,
    habits: Mapping[str, Habit],
) -> list[Worth]:
    """Return the worth of each document's programs, one after another."""
    distinct = [
        Program(tuple(dict.fromkeys(tree for program in programs for tree in program.trees)))
        for _, programs in groups
    ]
    pairs = [(trees, doc.sentences) for trees, (doc, _) in zip(distinct, groups, strict=True)]
    found = []
    for (document, programs), bare, known in zip(
        groups, distinct, execute_stored(pairs, store), strict=True
    ):
        overlap = Overlap(document.reference)
        outcomes = {
            tree: (_bag(own, document, overlap, habits), _flaws(own, habits))
            for tree, own in zip(bare.trees, known.sourced_trees(), strict=True)
        }
        for program in programs:
            bags, flaws = zip(*(outcomes[tree] for tree in program.trees), strict=True)
            first, second = overlap.rouge(np.sum(bags, 0))
            faults = sum(flaws), _repeats(program, document), _reversals(program)
            found.append(Worth(float(first), float(second), *faults))
    return found


def _repeats(program: Program, document: Document) -> int:
    used = [document.sentences[index] for tree in program.trees for index in leaves(tree)]
    return sum(says_the_same(*pair) for pair in combinations(used, 2))


def _reversals(program: Program) -> int:
    """Count the trees that go back in the document. ROUGE-1 and ROUGE-2 cannot see order."""
    starts = [min(leaves(tree)) for tree in program.trees]
    return sum(later < earlier for earlier, later in pairwise(starts))


def _bag(tree: Tree, document: Document, overlap: Overlap, habits: Mapping[str, Habit]) -> Bag:
    if isinstance(tree, Leaf) or tree.text is not None:
        return overlap.bag(tokens(text_of(tree, document.sentences)))
    bags = np.stack([_bag(child, document, overlap, habits) for child in tree.children])
    if habit := habits.get(tree.module):
        share = habit.share_kept(bags[:, -1].sum())
        unigrams, bigrams = np.minimum(share * np.array(habit.lifts), 1)[..., None]
        bags[:, : overlap.unigrams] *= unigrams
        bags[:, overlap.unigrams : -1] *= bigrams
        bags[:, -1] *= share
    total: Bag = bags.sum(0)
    return total


def _flaws(tree: Tree, habits: Mapping[str, Habit]) -> float:
    return sum(
        habits[node.module].flaw_rate
        if node.text is None and node.module in habits
        else node.flaw is not None
        for node in walk(tree)
        if isinstance(node, Step)
    )
