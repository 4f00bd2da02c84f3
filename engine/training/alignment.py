"""Finds the document sentences that a summary sentence was written from (Lebanoff et al. 2019)."""

from collections.abc import Sequence

from engine.words import content_stems

MIN_CONTENT_WORDS = 3
MIN_WORDS_FROM_SECOND = 2
MAX_UNCOVERED = 0.25


def align(target: str, sentences: Sequence[str]) -> tuple[int, ...]:
    """Return the one or two sentences that cover `target`, in document order, or none.

    The closest sentence is taken first and its words are struck from the target, so a second
    sentence counts only for what it adds.
    """
    wanted = content_stems(target)
    if len(wanted) < MIN_CONTENT_WORDS or not sentences:
        return ()
    first = _closest(wanted, sentences)
    missing = wanted - content_stems(sentences[first])
    second = _closest(missing, sentences)
    added = missing & content_stems(sentences[second])
    chosen = [first]
    if len(added) >= MIN_WORDS_FROM_SECOND:
        chosen.append(second)
        missing -= added
    return tuple(sorted(chosen)) if len(missing) <= MAX_UNCOVERED * len(wanted) else ()


def partners(target: str, sentences: Sequence[str], first: int) -> list[int]:
    """Return the sentences that add words of `target` to the `first`, by how many they add."""
    missing = content_stems(target) - content_stems(sentences[first])
    added = [len(missing & content_stems(sentence)) for sentence in sentences]
    return sorted((at for at, count in enumerate(added) if count), key=lambda at: -added[at])


def closest(target: str, sentences: Sequence[str]) -> int:
    return _closest(content_stems(target), sentences)


def _closest(wanted: frozenset[str], sentences: Sequence[str]) -> int:
    def closeness(index: int) -> tuple[int, int]:
        stems = content_stems(sentences[index])
        return len(wanted & stems), -len(stems)

    return max(range(len(sentences)), key=closeness)
