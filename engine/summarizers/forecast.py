"""The ROUGE that a summary can expect, against a reference that is known only by its chances."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from engine.metrics.rouge import tokens
from engine.summarizers.overlap import Bag, Gram, grams

ROUGE2_SHARE = 0.8
NEW_GRAM_CHANCE = 0.01
# A reference has an n-gram twice far less often than chance alone would give.
REPEAT_DISCOUNT = 0.3


class Forecast(NamedTuple):
    """Each n-gram's chance of being in the reference, and that reference's likely length."""

    chances: Mapping[Gram, float]
    words: float

    def rouge(self, texts: Sequence[str], summaries: Sequence[Sequence[int]]) -> Bag:
        """Return a blend of ROUGE-1 and ROUGE-2 for each summary, which lists some of `texts`."""
        found = [grams(tokens(text)) for text in texts]
        slots = {gram: at for at, gram in enumerate(dict.fromkeys(g for own in found for g in own))}
        bags = np.zeros((len(texts), len(slots)), np.float32)
        for bag, own in zip(bags, found, strict=True):
            np.add.at(bag, [slots[gram] for gram in own], 1)
        members = np.zeros((len(summaries), len(texts)), np.float32)
        for row, summary in zip(members, summaries, strict=True):
            row[list(summary)] = 1
        counts, lengths = members @ bags, members @ [len(tokens(text)) for text in texts]
        chances = np.array([self.chances.get(gram, NEW_GRAM_CHANCE) for gram in slots])
        shares = [1 - ROUGE2_SHARE if isinstance(gram, str) else ROUGE2_SHARE for gram in slots]
        matches = chances * ((counts > 0) + REPEAT_DISCOUNT * chances * (counts > 1))
        expected: Bag = 200 * (matches @ np.array(shares)) / np.maximum(lengths + self.words, 1)
        return expected
