"""The ranker: how likely each word of a document is to be in its summary, alone and in a pair."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import torch
from torch import nn

from engine.metrics.rouge import tokens
from engine.summarizers.deletion import split_tokens
from engine.summarizers.forecast import Forecast
from engine.summarizers.neural.features import (
    CONTEXT_FEATURES,
    FORM_FEATURES,
    SENTENCE_FEATURES,
    Reading,
    joined,
    read,
)
from engine.summarizers.neural.layers import BiLstm, WordProjection, decision, owners, sums
from engine.summarizers.neural.network import Network
from engine.summarizers.overlap import Gram
from engine.validation import Settings


class RankerLayout(Settings):
    """`reference_words` is the median length of the references that it was trained on."""

    vectors: str
    size: int
    reference_words: float
    max_sentences: int = 100


class Ranker(Network):
    KIND = "ranker"
    LAYOUT = RankerLayout

    def __init__(self, layout: RankerLayout) -> None:
        super().__init__(layout)
        size, counted = layout.size, FORM_FEATURES + CONTEXT_FEATURES
        self.words = WordProjection(layout.vectors, size)
        self.word_lstm = BiLstm(size + counted, size)
        self.sentence_lstm = BiLstm(2 * size + SENTENCE_FEATURES, size)
        self.salience = decision(4 * size + SENTENCE_FEATURES + counted, 2 * size)
        self.dropout = nn.Dropout(0.3)

    def read(self, sentences: Sequence[str]) -> Reading:
        return read(sentences[: self.layout.max_sentences], self.words.vectors)

    def forward(self, reading: Reading) -> torch.Tensor:
        """Return each token's log-odds of being in the reference, alone and with the next."""
        lengths, counts = reading.tokens_per_sentence, [reading.forms, reading.contexts]
        rows = [self.dropout(self.words(reading.pieces)), *counts]
        words, _ = self.word_lstm(torch.cat(rows, 1), lengths)
        means = self.dropout(sums(words, lengths) / lengths[:, None])
        sentences, _ = self.sentence_lstm(
            torch.cat([means, reading.sentences], 1), reading.sentences_per_document
        )
        around = torch.cat([sentences, reading.sentences], 1)[owners(lengths)]
        logits: torch.Tensor = self.salience(torch.cat([words, around, *counts], 1))
        return logits

    def forecast(self, sentences: Sequence[str]) -> Forecast:
        """An n-gram that comes twice takes the higher of its chances."""
        reading = self.read(sentences)
        with torch.no_grad():
            found = self(joined([reading], self.device)).sigmoid()
        chances: dict[Gram, float] = {}
        by_sentence = found.split(reading.tokens_per_sentence.tolist())
        for sentence, rows in zip(sentences, by_sentence, strict=False):
            for gram, chance in _gram_chances(sentence, rows.tolist()):
                chances[gram] = max(chance, chances.get(gram, 0))
        return Forecast(chances, self.layout.reference_words)


def _gram_chances(sentence: str, rows: Sequence[Sequence[float]]) -> Iterator[tuple[Gram, float]]:
    """A token such as `well-known` is two words to ROUGE, and a comma is none."""
    each = zip(map(tokens, split_tokens(sentence)), rows, strict=False)
    worded = [(stems, row) for stems, row in each if stems]
    for stems, (alone, with_next) in worded:
        yield from ((stem, alone) for stem in stems)
        yield from ((pair, (alone + with_next) / 2) for pair in pairwise(stems))
    for (stems, (_, with_next)), (following, _) in pairwise(worded):
        yield (stems[-1], following[0]), with_next
