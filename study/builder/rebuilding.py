"""Turns a program into the builder's actions."""

from collections.abc import Sequence

from engine.errors import SumprogError
from engine.program.tree import Leaf, NoSource, Program, Tree
from study.builder.draft import Draft


def actions_for(program: Program, draft: Draft) -> list[tuple[str, str]]:
    """Return what a person would do to build `program`, so that undo takes it apart again."""
    actions = []

    def act(kind: str, target: str = "") -> None:
        draft.apply(kind, target)
        if draft.notice:
            raise SumprogError(f"The builder cannot hold this program. {draft.notice}")
        actions.append((kind, target))

    def select(names: Sequence[str]) -> None:
        act("clear")
        for name in names:
            act("toggle", name)

    def build(tree: Tree) -> str:
        if isinstance(tree, Leaf):
            return f"D{tree.index + 1}"
        if tree.module not in draft.arities:
            raise SumprogError(f"The builder has no module '{tree.module}'.")
        select([build(child) for child in tree.children])
        act("module", tree.module)
        name = draft.state.selection[0]
        if tree.text:  # A search may have chosen a later candidate than the builder would.
            act("text", f"{name} {tree.text}")
        return name

    for root in program.trees:
        if isinstance(root, NoSource):
            act("unsourced")
        else:
            select([build(root)])
            act("use")
    act("sentence", "1")
    return actions
