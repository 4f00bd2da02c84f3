"""Chooses the document sentences that a tree may be built from."""

from collections.abc import Iterator, Sequence
from itertools import repeat

from engine.evidence.sources import ranked_sources
from engine.search.scoring import best_possible, closeness
from engine.search.settings import SearchSettings


def choose_leaves(
    sentences: Sequence[str], summary: Sequence[str], settings: SearchSettings
) -> Iterator[list[int]]:
    """Give the indices of the eligible sentences for each summary sentence, as it is reached."""
    if settings.leaves_for == "summary":
        return repeat(top_sentences(sentences, " ".join(summary), settings), len(summary))
    if settings.leaves_for == "sources":
        found = (ranked_sources(text, sentences, settings.source_probability) for text in summary)
        return (sorted(ranked[: settings.top_k]) for ranked in found)
    return (_covering_sentences(sentences, target, settings) for target in summary)


def top_sentences(sentences: Sequence[str], target: str, settings: SearchSettings) -> list[int]:
    metric = settings.leaf_metric
    ranked = sorted(range(len(sentences)), key=lambda i: -closeness(metric, sentences[i], target))
    return sorted(ranked[: settings.top_k])


def _covering_sentences(
    sentences: Sequence[str], target: str, settings: SearchSettings
) -> list[int]:
    """Take the closest sentence, then by turns one that adds most to it and the next closest."""
    metric = settings.leaf_metric
    merits = [
        closeness(metric, text, target) + best_possible(metric, [text], target)
        for text in sentences
    ]
    closest = sorted(range(len(sentences)), key=lambda i: -merits[i])
    first = sentences[closest[0]]
    partners = sorted(
        closest[1:], key=lambda i: -best_possible(metric, [first, sentences[i]], target)
    )
    by_turns = [index for pair in zip(partners, closest[1:], strict=True) for index in pair]
    return sorted(list(dict.fromkeys([closest[0], *by_turns]))[: settings.top_k])
