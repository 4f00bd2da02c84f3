"""How alike two programs are in their leaves, modules and whole trees. All run from 0 to 100."""

from collections import Counter
from collections.abc import Hashable
from itertools import zip_longest
from statistics import fmean

from engine.metrics.rouge import f_score
from engine.program.notation import format_program
from engine.program.tree import Program, Root, Step, leaves, walk

LABELS = {"leaf_f1": "Leaf F1", "module_match": "Module match", "exact_match": "Exact match"}


def score_structure(program: Program, other: Program) -> dict[str, float]:
    """Compare the trees in order, and average. A tree that only one program has scores 0."""
    scores = [
        dict.fromkeys(LABELS, 0.0) if ours is None or theirs is None else score_tree(ours, theirs)
        for ours, theirs in zip_longest(program.trees, other.trees)
    ]
    return {name: fmean(tree[name] for tree in scores) for name in LABELS}


def score_tree(ours: Root, theirs: Root) -> dict[str, float]:
    own, other = parts_of(ours), parts_of(theirs)
    return {n: f_score(len(own[n] & other[n]), len(own[n]), len(other[n])) for n in LABELS}


def parts_of(tree: Root) -> dict[str, set[Hashable]]:
    """Return the sets of which each metric is the F1. Two trees that have no part agree in that."""
    modules = Counter(modules_in(tree))
    parts: dict[str, set[Hashable]] = {
        "leaf_f1": set(leaves(tree)),
        "module_match": {(name, n) for name, uses in modules.items() for n in range(uses)},
        "exact_match": {outline(tree)},
    }
    return {name: found or {None} for name, found in parts.items()}


def modules_in(tree: Root) -> list[str]:
    return [node.module for node in walk(tree) if isinstance(node, Step)]


def outline(tree: Root) -> str:
    """Return all that makes two trees the same, which leaves out their steps' text."""
    return format_program(Program((tree,)))
