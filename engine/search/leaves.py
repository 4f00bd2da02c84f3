"""Chooses the document sentences that a tree may be built from."""

from collections.abc import Iterator, Sequence
from itertools import islice, repeat

from engine.evidence.sources import likely_sources
from engine.search.scoring import best_possible, closeness
from engine.search.settings import SearchSettings


def choose_leaves(
    sentences: Sequence[str], summary: Sequence[str], settings: SearchSettings
) -> Iterator[dict[int, float]]:
    """Yield each summary sentence's eligible indices, with the chance that each is a source.

    Those that ROUGE chose count as certain.
    """
    if settings.leaves_for == "summary":
        shared = top_sentences(sentences, " ".join(summary), settings)
        yield from repeat(dict.fromkeys(shared, 1.0), len(summary))
    elif settings.leaves_for == "sources":
        for target in summary:
            likely = likely_sources(target, sentences, settings.source_probability)
            yield dict(sorted(islice(likely.items(), settings.top_k)))
    else:
        for target in summary:
            yield dict.fromkeys(_covering_sentences(sentences, target, settings), 1.0)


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
