"""A program as the text that a seq2seq model writes, and which of its tokens may come next.

`[fusion(compression(<D1>), <D3>)]` is spelt `[ fusion ( compression ( <D1> ) <D3> ) ]`. A space
stands before each symbol, so a symbol has the same tokens wherever it is.
"""

from collections.abc import Callable, Iterator, Sequence

from engine.errors import ModelError
from engine.program.tree import Leaf, Program, Tree
from engine.summarizers.generator.layout import ProgramLimits

OPEN_TREE, CLOSE_TREE, CLOSE_STEP, END = "[", "]", ")", ""


def spelt(program: Program) -> str:
    return "".join(
        f" {symbol}"
        for tree in program.sourced_trees()
        for symbol in (OPEN_TREE, *_symbols(tree), CLOSE_TREE)
    )


def _symbols(tree: Tree) -> Iterator[str]:
    if isinstance(tree, Leaf):
        yield f"<D{tree.index + 1}>"
        return
    yield f"{tree.module} ("
    for child in tree.children:
        yield from _symbols(child)
    yield CLOSE_STEP


class Speller:
    """`tokenize` gives a text's tokens, with no special ones. `end` is the token that stops."""

    def __init__(
        self,
        limits: ProgramLimits,
        eligible: Sequence[int],
        tokenize: Callable[[str], Sequence[int]],
        end: int,
    ) -> None:
        self.limits = limits
        self.arities = {f"{name} (": arity for name, arity in limits.arities.items()}
        self.leaves = [symbol for index in eligible for symbol in _symbols(Leaf(index))]
        symbols = [OPEN_TREE, CLOSE_TREE, CLOSE_STEP, *self.arities, *self.leaves]
        self.tokens = {symbol: tuple(tokenize(f" {symbol}")) for symbol in symbols} | {END: (end,)}
        if len(set(self.tokens.values())) < len(self.tokens):
            raise ModelError("This model's tokenizer cannot tell the symbols of a program apart.")

    @property
    def most_tokens(self) -> int:
        """No program is longer."""
        nodes = sum(
            max([1, *self.arities.values()]) ** n for n in range(self.limits.max_height + 1)
        )
        symbols = self.limits.max_trees * (2 + 2 * nodes) + 1
        return symbols * max(map(len, self.tokens.values()))

    def allowed(self, written: Sequence[int]) -> list[int]:
        """Return the tokens with which some whole program goes on."""
        return sorted({token for token, _ in self._continuations(written)})

    def likeliest(self, written: Sequence[int], chance_of: Callable[[int], float]) -> int:
        """`joint` first chooses between a step and a sentence, with the modules' chances added up.

        It finds a sentence likelier than any one module, so its best token is never a step.
        """
        allowed = self.allowed(written)
        if self.limits.kind != "joint":
            return max(allowed, key=chance_of)
        others = {token for token, own in self._continuations(written) if own not in self.arities}
        steps = [token for token in allowed if token not in others]
        is_step = sum(map(chance_of, steps)) > sum(map(chance_of, others))
        return max(steps if is_step else allowed, key=chance_of)

    def text(self, written: Sequence[int]) -> str:
        """The tokenizer's own decoding will not do: T5's has no `<`."""
        return " ".join(self._read(written)[0]).strip()

    def _continuations(self, written: Sequence[int]) -> Iterator[tuple[int, str]]:
        """Yield each symbol that may come, or go on, with its next token."""
        symbols, begun = self._read(written)
        for symbol in self._following(symbols):
            if self.tokens[symbol][: len(begun)] == begun:
                yield self.tokens[symbol][len(begun)], symbol

    def _read(self, written: Sequence[int]) -> tuple[list[str], tuple[int, ...]]:
        """Return the whole symbols, and the tokens of the one that is begun."""
        named = {tokens: symbol for symbol, tokens in self.tokens.items()}
        symbols, begun = list[str](), tuple[int, ...]()
        for token in written:
            begun += (token,)
            if begun in named:
                symbols.append(named[begun])
                begun = ()
        return symbols, begun

    def _following(self, symbols: Sequence[str]) -> list[str]:
        lacking: list[int] = []  # The inputs that each open bracket still lacks.
        for symbol in symbols:
            if symbol == OPEN_TREE:
                lacking.append(1)
            elif symbol in (CLOSE_TREE, CLOSE_STEP):
                lacking.pop()
            elif symbol != END:
                lacking[-1] -= 1
                lacking += [self.arities[symbol]] if symbol in self.arities else []
        # Left free, a small model says its best sentence two or three times. The paper has a
        # repetition penalty for this, which would also fall on brackets and modules.
        unused = [leaf for leaf in self.leaves if leaf not in symbols]
        if not lacking:
            trees = symbols.count(OPEN_TREE)
            may_open = bool(unused) and trees < self.limits.max_trees
            return [OPEN_TREE] * may_open + [END] * (trees > 0)
        if not lacking[-1]:
            return [CLOSE_TREE if len(lacking) == 1 else CLOSE_STEP]
        if len(lacking) > self.limits.max_height:
            return unused
        spare = len(unused) - sum(lacking)
        return [*unused, *(name for name, arity in self.arities.items() if arity - 1 <= spare)]
