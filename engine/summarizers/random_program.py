"""The paper's random baseline: a tree shape that a search found, over random sentences."""

import random
from collections.abc import Iterator, Sequence
from itertools import cycle

from engine.program.tree import Leaf, Program, Step, Tree, leaves

MAX_TREES = 4


def random_program(shapes: Sequence[Tree], eligible: Sequence[int], rng: random.Random) -> Program:
    count = rng.randint(1, MAX_TREES)
    return Program(tuple(random_tree(shapes, eligible, rng) for _ in range(count)))


def random_tree(shapes: Sequence[Tree], eligible: Sequence[int], rng: random.Random) -> Tree:
    """Return one of `shapes` with new leaves in order, distinct if there are enough."""
    shape = rng.choice(shapes)
    drawn = rng.sample(eligible, min(len(leaves(shape)), len(eligible)))
    return _with_leaves(shape, cycle(sorted(drawn)))


def _with_leaves(tree: Tree, indices: Iterator[int]) -> Tree:
    if isinstance(tree, Leaf):
        return Leaf(next(indices))
    return Step(tree.module, tuple(_with_leaves(child, indices) for child in tree.children))
