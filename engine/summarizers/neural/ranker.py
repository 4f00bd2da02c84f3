"""The ranker: how likely each word of a document is to be in its summary, alone and in a pair."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import torch
from torch import nn

from engine.metrics.rouge import tokens
from engine.summarizers.deletion import split_tokens
from engine.summarizers.forecast import Forecast
from engine.summarizers.neural.contextual import contextual_vectors
from engine.summarizers.neural.features import (
    CONTEXT_FEATURES,
    FORM_FEATURES,
    SENTENCE_FEATURES,
    joined,
    read,
)
from engine.summarizers.neural.layers import BiLstm, decision, owners, sums
from engine.summarizers.neural.network import Network
from engine.summarizers.neural.vectors import word_vectors
from engine.summarizers.overlap import Gram
from engine.summarizers.shipped import DEFAULT_VECTORS
from engine.validation import Settings


class RankerLayout(Settings):
    """`reference_words` is the median length of the references that it was trained on."""

    encoder: str
    encoder_width: int
    size: int
    reference_words: float
    max_sentences: int = 100


class Ranker(Network):
    KIND = "ranker"
    LAYOUT = RankerLayout

    def __init__(self, layout: RankerLayout) -> None:
        super().__init__(layout)
        size, counted = layout.size, FORM_FEATURES + CONTEXT_FEATURES
        self.project = nn.Linear(layout.encoder_width, size)
        self.word_lstm = BiLstm(size + counted, size)
        self.sentence_lstm = BiLstm(2 * size + SENTENCE_FEATURES, size)
        self.salience = decision(5 * size + SENTENCE_FEATURES + counted, 2 * size)
        self.dropout = nn.Dropout(0.3)

    def states(self, sentences: Sequence[str]) -> list[torch.Tensor]:
        """Return the encoder's vectors for each sentence that it has room for."""
        encoder = contextual_vectors(self.layout.encoder, self.device.type)
        return encoder.of_sentences(sentences[: self.layout.max_sentences])

    def forward(
        self, documents: Sequence[Sequence[str]], states: Sequence[Sequence[torch.Tensor]]
    ) -> torch.Tensor:
        """Return each token's log-odds of being in the reference, alone and with the next."""
        vocabulary, pairs = word_vectors(DEFAULT_VECTORS), zip(documents, states, strict=True)
        reading = joined([read(text[: len(own)], vocabulary) for text, own in pairs], self.device)
        lengths, counts = reading.tokens_per_sentence, [reading.forms, reading.contexts]
        given = torch.cat([rows for own in states for rows in own]).to(self.device).float()
        vectors = self.dropout(self.project(nn.functional.layer_norm(given, given.shape[1:])))
        words, _ = self.word_lstm(torch.cat([vectors, *counts], 1), lengths)
        means = self.dropout(sums(words, lengths) / lengths[:, None])
        sentences, _ = self.sentence_lstm(
            torch.cat([means, reading.sentences], 1), reading.sentences_per_document
        )
        around = torch.cat([sentences, reading.sentences], 1)[owners(lengths)]
        logits: torch.Tensor = self.salience(torch.cat([vectors, words, around, *counts], 1))
        return logits

    def forecast(self, sentences: Sequence[str]) -> tuple[Forecast, int]:
        """Return also how many sentences were read. A repeated n-gram takes its highest chance."""
        states = self.states(sentences)
        with torch.no_grad():
            found = self([sentences], [states]).sigmoid()
        chances: dict[Gram, float] = {}
        for sentence, rows in zip(sentences, found.split([*map(len, states)]), strict=False):
            for gram, chance in _gram_chances(sentence, rows.tolist()):
                chances[gram] = max(chance, chances.get(gram, 0))
        return Forecast(chances, self.layout.reference_words), len(states)


def _gram_chances(sentence: str, rows: Sequence[Sequence[float]]) -> Iterator[tuple[Gram, float]]:
    """A token such as `well-known` is two words to ROUGE, and a comma is none."""
    each = zip(map(tokens, split_tokens(sentence)), rows, strict=False)
    worded = [(stems, row) for stems, row in each if stems]
    for stems, (alone, with_next) in worded:
        yield from ((stem, alone) for stem in stems)
        yield from ((pair, (alone + with_next) / 2) for pair in pairwise(stems))
    for (stems, (_, with_next)), (following, _) in pairwise(worded):
        yield (stems[-1], following[0]), with_next
