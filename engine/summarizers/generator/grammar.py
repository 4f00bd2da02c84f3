"""A program as tokens, and which token may come next.

The order is postfix, so the model has chosen a sentence before it chooses what to do with it.
`[fusion(compression(<D1>), <D3>)]` is: <D1> compression <D3> fusion CLOSE END.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from engine.program.tree import Leaf, Program, Step, Tree, walk

END, CLOSE, POINT = range(3)
FIRST_MODULE = 3


class Token(NamedTuple):
    """`sentence` counts only for POINT."""

    kind: int
    sentence: int = 0


class Place(NamedTuple):
    """How many trees are closed, and the height of each subtree that waits for a parent."""

    trees: int = 0
    heights: tuple[int, ...] = ()


class Grammar:
    def __init__(self, arities: Mapping[str, int], max_height: int, max_trees: int) -> None:
        self.modules = list(arities)
        self.arities = list(arities.values())
        self.max_height = max_height
        self.max_trees = max_trees
        self.kinds = FIRST_MODULE + len(arities)
        self.allowed = cache(self._allowed)

    def after(self, place: Place, kind: int) -> Place:
        trees, heights = place
        if kind == END:
            return place
        if kind == CLOSE:
            return Place(trees + 1)
        if kind == POINT:
            return Place(trees, (*heights, 0))
        arity = self.arities[kind - FIRST_MODULE]
        return Place(trees, (*heights[:-arity], 1 + max(heights[-arity:])))

    def _allowed(self, place: Place) -> tuple[bool, ...]:
        """Allow a token only if some whole program begins that way."""
        trees, heights = place
        modules = [
            arity <= len(heights) and self._can_close(self.after(place, kind).heights)
            for kind, arity in enumerate(self.arities, FIRST_MODULE)
        ]
        may_point = trees < self.max_trees and self._can_close((*heights, 0))
        return (trees > 0 and not heights, len(heights) == 1, may_point, *modules)

    def _can_close(self, heights: tuple[int, ...]) -> bool:
        if len(heights) == 1:
            return heights[0] <= self.max_height
        return 2 in self.arities and self._can_close((*heights[:-2], 1 + max(heights[-2:])))

    def tokens(self, program: Program) -> list[Token]:
        tokens = []
        for tree in program.trees:
            tokens += [*map(self._token, walk(tree)), Token(CLOSE)]
        return [*tokens, Token(END)]

    def _token(self, node: Tree) -> Token:
        if isinstance(node, Leaf):
            return Token(POINT, node.index)
        return Token(FIRST_MODULE + self.modules.index(node.module))

    def program(self, tokens: Sequence[Token]) -> Program:
        stack: list[Tree] = []
        for kind, sentence in tokens:
            if kind == POINT:
                stack.append(Leaf(sentence))
            elif kind >= FIRST_MODULE:
                arity = self.arities[kind - FIRST_MODULE]
                stack[-arity:] = [Step(self.modules[kind - FIRST_MODULE], tuple(stack[-arity:]))]
        return Program(tuple(stack))
