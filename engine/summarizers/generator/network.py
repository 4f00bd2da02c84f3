"""The shipped generators: an encoder-decoder that points at sentences and names modules."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from engine.program.tree import Program
from engine.summarizers.generator.grammar import END, POINT, Grammar, Place, Token
from engine.summarizers.generator.layout import ProgramLimits
from engine.summarizers.interface import CUT, Summary
from engine.summarizers.neural.encoder import DocumentEncoder
from engine.summarizers.neural.features import joined, read, similarities
from engine.summarizers.neural.network import Network

_RELATIONS = 7
_NEVER = -1e9


class GeneratorLayout(ProgramLimits):
    """`shapes` counts the trees of the training programs. The random baseline draws from it."""

    shapes: dict[str, int]
    vectors: str
    encoder_size: int
    size: int = 48
    max_sentences: int = 100


@dataclass(frozen=True, slots=True)
class Source:
    """The sentences that a program may use: their numbers, encodings and shared words."""

    indices: list[int]
    encodings: torch.Tensor
    similarities: torch.Tensor

    def only(self, indices: Sequence[int]) -> "Source":
        at = [self.indices.index(index) for index in indices]
        return Source(list(indices), self.encodings[at], self.similarities[at][:, at])


class Decoded(NamedTuple):
    """For each row: its tokens, their log-probability, and the entropy of its choices."""

    tokens: list[list[Token]]
    log_probability: torch.Tensor
    entropy: torch.Tensor


class PointerGenerator(Network):
    KIND = "generator"
    LAYOUT = GeneratorLayout

    def __init__(self, layout: GeneratorLayout) -> None:
        super().__init__(layout)
        size = layout.size
        self.grammar = Grammar(layout.arities, layout.max_height, layout.max_trees)
        self.encoder = DocumentEncoder(layout.vectors, layout.encoder_size).requires_grad_(False)
        self.sentence = nn.Sequential(nn.Linear(self.encoder.sentence_size, size), nn.Tanh())
        self.key = nn.Linear(size, size)
        self.kind = nn.Embedding(self.grammar.kinds, size)
        self.trees = nn.Embedding(layout.max_trees + 1, size)
        self.cell = nn.GRUCell(2 * size, size)
        self.query = nn.Linear(size, size)
        self.relation = nn.Linear(_RELATIONS, size, bias=False)
        self.pointer = nn.Linear(size, 1, bias=False)
        self.direct = nn.Linear(_RELATIONS, 1, bias=False)
        self.choice = nn.Sequential(
            nn.Linear(4 * size + _RELATIONS + 1, size),
            nn.Tanh(),
            nn.Linear(size, self.grammar.kinds),
        )

    def source(self, sentences: Sequence[str], eligible: Sequence[int]) -> Source:
        """Encode the start of the document, and any eligible sentence that lies beyond it."""
        limit = self.layout.max_sentences
        shown = sorted({*range(min(len(sentences), limit)), *eligible[:limit]})
        texts = [sentences[index] for index in shown]
        with torch.no_grad():
            reading = joined([read(texts, self.encoder.words.vectors)], self.device)
            encodings = self.encoder.eval()(reading).sentences
        return Source(shown, encodings, similarities(texts).to(self.device)).only(eligible[:limit])

    def write(self, sentences: Sequence[str], eligible: Sequence[int]) -> Summary:
        source = self.source(sentences, eligible)
        with torch.no_grad():
            [tokens] = self.decode([source], [False]).tokens
        cut = len(source.indices) < len(eligible)
        return Summary((), self.grammar.program(tokens), (CUT,) * cut)

    def drafts(
        self, sentences: Sequence[str], eligible: Sequence[int], count: int
    ) -> tuple[Program, ...]:
        """Return the likeliest program and some sampled ones, which are the same each time."""
        sampled, rng = [False] + [True] * (count - 1), torch.Generator(self.device).manual_seed(0)
        with torch.no_grad():
            decoded = self.decode([self.source(sentences, eligible)], sampled, rng=rng)
        return tuple(map(self.grammar.program, decoded.tokens))

    def decode(
        self,
        sources: Sequence[Source],
        sampled: Sequence[bool],
        given: Sequence[Sequence[Token]] | None = None,
        rng: torch.Generator | None = None,
    ) -> Decoded:
        """Write one program a source for each item of `sampled`, or score the `given` ones.

        A row that is not sampled takes the likeliest token that the grammar allows.
        """
        batch = _Batch(self, sources, len(sampled))
        rows = torch.arange(len(batch.sources), device=self.device)
        noisy = torch.tensor(list(sampled) * len(sources), device=self.device)[:, None]
        live, places = rows, [Place()] * len(rows)
        tokens: list[list[Token]] = [[] for _ in rows]
        total = entropy = batch.state.new_zeros(len(rows))
        while len(live):
            numbers = live.tolist()
            kinds, pointers = batch.scores([places[row] for row in numbers])
            if given is None:
                kind, at = _pick(kinds, noisy[live], rng), _pick(pointers, noisy[live], rng)
            else:
                wanted = [(given[row][len(tokens[row])], batch.sources[row]) for row in numbers]
                kind = live.new_tensor([token.kind for token, _ in wanted])
                at = live.new_tensor([_position(token, source) for token, source in wanted])
            points, each = kind == POINT, rows[: len(live)]
            total = total.index_add(0, live, kinds[each, kind] + points * pointers[each, at])
            entropy = entropy.index_add(0, live, _entropy(kinds) + points * _entropy(pointers))
            for row, own, position in zip(numbers, kind.tolist(), at.tolist(), strict=True):
                tokens[row].append(
                    Token(own, batch.sources[row].indices[position] * (own == POINT))
                )
                places[row] = self.grammar.after(places[row], own)
            batch.advance(kind, at)
            live = live[kind != END]
        return Decoded(tokens, total, entropy)


class _Batch:
    """The decoder's state for the rows that have not ended."""

    def __init__(self, network: PointerGenerator, sources: Sequence[Source], copies: int) -> None:
        self.network = network
        self.sources = [source for source in sources for _ in range(copies)]
        self.owner = torch.arange(len(sources), device=network.device).repeat_interleave(copies)
        self.sentences = network.sentence(
            pad_sequence([source.encodings for source in sources], True)
        )
        self.keys = network.key(self.sentences)
        width = self.sentences.shape[1]
        numbers = [self.owner.new_tensor(source.indices) for source in sources]
        self.numbers = pad_sequence(numbers, True, -1)
        gaps = [width - len(source.indices) for source in sources]
        padded = zip(sources, gaps, strict=True)
        self.shared = torch.stack(
            [nn.functional.pad(s.similarities, (0, g, 0, g)) for s, g in padded]
        )
        self.state = self.sentences.new_zeros(len(self.owner), network.layout.size)
        self.last, self.fed = self.state, self.state
        self.relations = self.state.new_zeros(len(self.owner), width, _RELATIONS)

    def scores(self, places: Sequence[Place]) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the log-probability of each kind of token, and of each sentence if it points."""
        net = self.network
        self.fed = self.fed + net.trees(self.owner.new_tensor([place.trees for place in places]))
        self.state = net.cell(torch.cat([self.fed, self.last], 1), self.state)
        matches = (
            self.keys[self.owner] + net.query(self.state)[:, None] + net.relation(self.relations)
        )
        pointers = (3 * net.pointer(matches.tanh()) + 5 * net.direct(self.relations))[..., 0]
        pointers = pointers.masked_fill(self.numbers[self.owner] < 0, _NEVER).log_softmax(1)
        # The sentence that it would point at tells it whether pointing is worthwhile.
        chances = pointers.exp().detach()[:, None]
        prospect = [(chances @ rows)[:, 0] for rows in (self.sentences[self.owner], self.relations)]
        waiting = self.state.new_tensor([[len(place.heights) > 1] for place in places])
        kinds = net.choice(torch.cat([self.state, self.fed, self.last, *prospect, waiting], 1))
        allowed = torch.tensor([net.grammar.allowed(place) for place in places], device=net.device)
        return kinds.masked_fill(~allowed, _NEVER).log_softmax(1), pointers

    def advance(self, kind: torch.Tensor, at: torch.Tensor) -> None:
        points = (kind == POINT)[:, None]
        distance = self.numbers[self.owner] - self.numbers[self.owner, at][:, None]
        shared = self.shared[self.owner, :, at]
        relations = [
            torch.maximum(self.relations[..., 0], (distance == 0).float()),
            torch.maximum(self.relations[..., 1], shared),
            shared,
            distance == 0,
            distance == 1,
            distance < 0,
            distance.abs().log1p() / 2,
        ]
        going = kind != END
        updated = torch.stack([relation.float() for relation in relations], 2)
        self.relations = torch.where(points[..., None], updated, self.relations)[going]
        self.last = torch.where(points, self.sentences[self.owner, at], self.last)[going]
        self.fed = self.network.kind(kind[going])
        self.state, self.owner = self.state[going], self.owner[going]


def _position(token: Token, source: Source) -> int:
    return source.indices.index(token.sentence) if token.kind == POINT else 0


def _pick(scores: torch.Tensor, noisy: torch.Tensor, rng: torch.Generator | None) -> torch.Tensor:
    """Adding Gumbel noise before taking the best is the same as sampling."""
    if not noisy.any():
        return scores.argmax(1)
    noise = -torch.empty_like(scores).exponential_(generator=rng).clamp(min=1e-20).log()
    return (scores + noise * noisy).argmax(1)


def _entropy(scores: torch.Tensor) -> torch.Tensor:
    return -(scores.exp() * scores.clamp(min=-50)).sum(1)
