"""The state of the search for one summary sentence."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from engine.modules.guards import uses_every_input
from engine.modules.interface import Candidates, Request
from engine.program.tree import Leaf, Step
from engine.search.moves import Move, Node, possible_moves
from engine.search.scoring import best_possible, closeness
from engine.search.settings import SearchSettings
from engine.search.step_check import Made, StepCheck
from engine.words import content_stems

WORDS_OF_A_SOURCE = 2


class Frontier:
    def __init__(
        self,
        target: str,
        document: Sequence[str],
        chances: Mapping[int, float],
        settings: SearchSettings,
        check: StepCheck,
    ) -> None:
        """`chances` has each sentence that may be a leaf, and the chance that it is a source."""
        self.target = target
        self.chances = chances
        self.settings = settings
        self.check = check
        self.leaves = [
            Node(Leaf(at), text, self.score(text) - self._doubt([at]), 0, frozenset([at]))
            for at in chances
            for text in [document[at]]
        ]
        # For each move that was made, the trees that beat its inputs, the closest first.
        self.improvements: list[list[Node]] = []

    def nodes(self) -> list[Node]:
        """Return the leaves, and each move's best trees if they are new.

        A step that fails the check gives its place to the move's next candidate.
        """
        nodes, seen = list(self.leaves), {leaf.text for leaf in self.leaves}
        for ranked in self.improvements:
            standing = (node for node in ranked if all(map(self.check.may_stand, node.steps)))
            for node in islice(standing, self.settings.outputs_kept):
                if node.text not in seen:
                    seen.add(node.text)
                    nodes.append(node)
        return nodes

    def score(self, text: str) -> float:
        return closeness(self.settings.metric, text, self.target)

    def best_moves(self, height: int, arities: Mapping[str, int]) -> list[Move]:
        """Return the ranked and pruned queue for one height."""
        nodes = self.nodes()
        allowed = possible_moves(nodes, height, arities, self.settings.reuse_sentences)
        moves = filter(self._is_worth_its_cost, allowed)
        if self.settings.ranking == "score":
            return sorted(moves, key=_paper_rank, reverse=True)[: self.settings.queue_size]
        to_beat = max((node.score for node in nodes), default=0) + self.settings.min_gain
        hopeful = (move for move in moves if self._could_beat(move, to_beat))
        return sorted(hopeful, key=self._promise, reverse=True)[: self.settings.queue_size]

    def keep_improvements(self, moves: Sequence[Move], made: Mapping[Request, Candidates]) -> None:
        """Add each move's candidates that pass the guards and beat all of the move's inputs."""
        for move in moves:
            passing = [candidate.text for candidate in made[move.request] if candidate.flaw is None]
            to_beat = max(node.score for node in move.operands) + self.settings.min_gain
            parents = (self._parent(move, text) for text in passing[: self.settings.candidates])
            better = (node for node in parents if node.score > to_beat)
            self.improvements.append(sorted(better, key=lambda node: -node.score))

    def ranked_roots(self) -> list[Node]:
        """Return every tree that was reached, the closest first and, among equals, the lowest."""
        return sorted(self.nodes(), key=lambda node: -node.score)

    def _is_worth_its_cost(self, move: Move) -> bool:
        """A fusion takes twice the time of other moves, so it must reach well past either input."""
        texts, margin = move.request.inputs, self.settings.fusion_margin
        if len(texts) == 1 or not margin:
            return True
        alone = max(best_possible(self.settings.metric, [text], self.target) for text in texts)
        return self._best_possible(move) >= alone + margin

    def _could_beat(self, move: Move, score: float) -> bool:
        """Whether the inputs hold enough of the target, and each holds a part that is its own."""
        texts = move.request.inputs
        each_helps = len(texts) == 1 or uses_every_input(texts, self.target)
        return each_helps and self._best_possible(move) > score

    def _promise(self, move: Move) -> float:
        """Halfway between where the move starts and the most that it could reach."""
        start = sum(node.score for node in move.operands) / len(move.operands)
        return (start + self._best_possible(move)) / 2

    def _best_possible(self, move: Move) -> float:
        texts = move.request.inputs
        reward = self._reward(move.sources, " ".join(texts))
        bound = best_possible(self.settings.metric, texts, self.target)
        return bound + reward - self._doubt(move.sources)

    def _doubt(self, sources: Iterable[int]) -> float:
        """A tree that lacks the likeliest source must be the closer for it."""
        shortfall = max(self.chances.values()) - max(self.chances[at] for at in sources)
        return self.settings.doubt_cost * shortfall

    def _reward(self, sources: frozenset[int], text: str) -> float:
        """People credit a second sentence for the words that it brings, whatever ROUGE says."""
        wanted = content_stems(self.target) & content_stems(text)
        given = [
            wanted & content_stems(leaf.text) for leaf in self.leaves if leaf.sources <= sources
        ]
        own = (words.difference(*given[:at], *given[at + 1 :]) for at, words in enumerate(given))
        useful = sum(len(words) >= WORDS_OF_A_SOURCE for words in own)
        return self.settings.fusion_reward * (useful > 1)

    def _parent(self, move: Move, text: str) -> Node:
        return Node(
            Step(move.module, tuple(node.tree for node in move.operands), text),
            text,
            self.score(text) + self._reward(move.sources, text) - self._doubt(move.sources),
            1 + max(node.height for node in move.operands),
            move.sources,
            (*(step for node in move.operands for step in node.steps), Made(move.request, text)),
        )


def _paper_rank(move: Move) -> tuple[float, float]:
    """The paper's equation 1, the better input's score. The other input's score breaks ties."""
    scores = [node.score for node in move.operands]
    return max(scores), min(scores)
