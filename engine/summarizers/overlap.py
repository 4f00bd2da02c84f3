"""ROUGE-1 and ROUGE-2 as vector sums, to compare thousands of summaries with one reference."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from engine.metrics.rouge import tokens

Bag = NDArray[np.float32]
Gram = str | tuple[str, str]


class Overlap:
    """A bag counts each n-gram of the reference in a text, and ends with the text's length.

    A summary's bag is the sum of its sentences' bags, so no bigram spans two sentences.
    """

    def __init__(self, reference: Sequence[str]) -> None:
        target = tokens(" ".join(reference))
        self.unigrams = len(set(target))
        self.slots = {gram: at for at, gram in enumerate(dict.fromkeys(grams(target)))}
        self.target = self.bag(target)

    def bag(self, stems: Sequence[str]) -> Bag:
        found = [at for gram in grams(stems) if (at := self.slots.get(gram)) is not None]
        counts = np.bincount(found, minlength=len(self.slots) + 1).astype(np.float32)
        counts[-1] = len(stems)
        return counts

    def rouge(self, bags: Bag) -> tuple[Bag, Bag]:
        """Return ROUGE-1 and ROUGE-2 F1 for each bag along the last axis."""
        shared = np.minimum(bags, self.target)
        lengths = np.maximum(bags[..., -1] + self.target[-1], 3)
        return (
            200 * shared[..., : self.unigrams].sum(-1) / lengths,
            200 * shared[..., self.unigrams : -1].sum(-1) / (lengths - 2),
        )

    def score(self, bags: Bag) -> Bag:
        first, second = self.rouge(bags)
        return (first + second) / 2


def grams(stems: Sequence[str]) -> list[Gram]:
    return [*stems, *pairwise(stems)]
