"""The document encoder: a biLSTM over each sentence's words, then one over the sentences."""

from typing import NamedTuple

import torch
from torch import nn

from engine.summarizers.neural.features import (
    CONTEXT_FEATURES,
    FORM_FEATURES,
    SENTENCE_FEATURES,
    Reading,
)
from engine.summarizers.neural.layers import BiLstm, WordProjection, sums


class Encoding(NamedTuple):
    """`salience` is each token's log-odds of being in the reference, alone and with the next."""

    words: torch.Tensor
    sentences: torch.Tensor
    documents: torch.Tensor
    salience: torch.Tensor


class DocumentEncoder(nn.Module):
    def __init__(self, vectors: str, size: int) -> None:
        super().__init__()
        self.words = WordProjection(vectors, size)
        self.word_lstm = BiLstm(size + FORM_FEATURES + CONTEXT_FEATURES, size)
        self.salience = nn.Linear(2 * size, 2)
        described = SENTENCE_FEATURES + 6
        self.sentence_lstm = BiLstm(2 * size + described, size)
        self.dropout = nn.Dropout(0.3)
        self.word_size = self.document_size = 2 * size
        self.sentence_size = 2 * size + described

    def forward(self, reading: Reading) -> Encoding:
        lengths = reading.tokens_per_sentence
        rows = [self.dropout(self.words(reading.pieces)), reading.forms, reading.contexts]
        words, ends = self.word_lstm(torch.cat(rows, 1), lengths)
        salience = self.salience(words)
        expected = sums(salience.sigmoid().detach(), lengths) * words.new_tensor([1, 3])
        density = expected / lengths[:, None]
        described = [reading.sentences, expected / 5, 5 * density, (density + 0.02).log() + 2]
        sentences, documents = self.sentence_lstm(
            torch.cat([self.dropout(ends), *described], 1), reading.sentences_per_document
        )
        return Encoding(words, torch.cat([sentences, *described], 1), documents, salience)
