"""Which document sentences a summary sentence rests on, by a ranker learned from people's marks."""

import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from engine.evidence.features import Column, features
from engine.evidence.framing import claim_start, framing
from engine.evidence.wording import wordings
from engine.program.tree import Program, leaves
from engine.validation import Settings
from engine.words import content_stems, words

SHIPPED_RANKER = Path(__file__).parent.parent / "weights" / "sources" / "ranker.json"
# Both were chosen on SourceSum's training part.
MIN_PROBABILITY = 0.4
MIN_SHARE_FOUND = 0.25


class Ranker(Settings):
    """A logistic regression. `frequencies` counts, of so many `documents`, those with each stem."""

    weights: dict[str, float]
    bias: float
    documents: int
    frequencies: dict[str, int]

    def features(self, sentence: str, document: Sequence[str]) -> dict[str, Column]:
        rarity = {
            word: math.log((self.documents + 2) / (self.frequencies.get(word, 0) + 1))
            for word in content_stems(sentence)
        }
        return features(sentence, document, rarity)

    def probabilities(self, columns: dict[str, Column]) -> Column:
        weighted = [weight * columns[name] for name, weight in self.weights.items()]
        found: Column = 1 / (1 + np.exp(-self.bias - np.sum(weighted, axis=0)))
        return found


@cache
def shipped_ranker() -> Ranker:
    return Ranker.model_validate_json(SHIPPED_RANKER.read_bytes())


def find_sources(sentence: str, document: Sequence[str]) -> list[int]:
    """Return the indices of the sentence's sources in the document's order, or none."""
    return sorted(likely_sources(sentence, document))


def summary_sources(
    summary: Sequence[str],
    document: Sequence[str],
    program: Program | None = None,
    target: Sequence[str] = (),
) -> list[list[int]]:
    """Return the sources of each sentence explained: those of the `target`, if there is one.

    With none, what a `program` wrote came from its leaves.
    """
    if program and not target:
        return [sorted(set(leaves(tree))) for tree in program.trees]
    return [find_sources(sentence, document) for sentence in target or summary]


def likely_sources(
    sentence: str,
    document: Sequence[str],
    min_probability: float = MIN_PROBABILITY,
) -> dict[int, float]:
    """Return the likeliest source, then the others that are likely enough, with their chances."""
    if (copied := copied_from(sentence, document)) is not None:
        return {copied: 1.0}
    claim = sentence[claim_start(sentence) :]
    if framing(sentence) or not document:
        return {}
    ranker = shipped_ranker()
    columns = ranker.features(claim, document)
    if columns["gain"].sum() < MIN_SHARE_FOUND:
        return {}
    probabilities = ranker.probabilities(columns)
    best, *others = np.argsort(-probabilities, kind="stable").tolist()
    likely = [best, *(at for at in others if probabilities[at] >= min_probability)]
    return {at: float(probabilities[at]) for at in likely}


def copied_from(sentence: str, document: Sequence[str]) -> int | None:
    """Return the first document sentence with the same words, whatever the case and the marks."""
    if sentence in document:
        return document.index(sentence)
    forms = [words(sentence), words(sentence[claim_start(sentence) :])]
    same = (at for at, other in enumerate(wordings(document)) if forms[0] and other.words in forms)
    return next(same, None)
