"""The programs that a generator is to learn from."""

from collections.abc import Callable, Iterable, Sequence

from engine.corpus.document import Document
from engine.errors import SumprogError
from engine.program.tree import Program, leaves

Searched = tuple[Document, Sequence[Program]]

MAX_TREES = 6


def within_reach(
    searched: Iterable[Searched], sentences_read: Callable[[Document], int]
) -> list[Searched]:
    """Leave out the trees that use a sentence which the model does not read."""
    usable: list[Searched] = []
    for document, programs in searched:
        limit = sentences_read(document)
        kept = (
            [tree for tree in program.sourced_trees() if max(leaves(tree)) < limit]
            for program in programs
        )
        fitting = [Program(tuple(trees[:MAX_TREES])).without_text() for trees in kept if trees]
        if fitting and document.reference:
            usable.append((document, fitting))
    if not usable:
        raise SumprogError("Training needs programs for documents with references. Run a search.")
    return usable
