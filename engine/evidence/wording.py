"""A sentence's words in each form that is compared, worked out once for a whole document."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import pairwise

from engine.words import content_stems, stems, words

PIECE_LETTERS = 4


class Wording:
    def __init__(self, text: str) -> None:
        self.text = text
        self.words = words(text)

    @cached_property
    def stems(self) -> tuple[str, ...]:
        return stems(self.text)

    @cached_property
    def content(self) -> frozenset[str]:
        return content_stems(self.text)

    @cached_property
    def bigrams(self) -> frozenset[str]:
        return frozenset(map(" ".join, pairwise(self.stems)))

    @cached_property
    def pieces(self) -> frozenset[str]:
        """Runs of letters, which link words that the stemmer keeps apart: Italy and Italian."""
        padded = [f" {word} " for word in self.words if content_stems(word)]
        return frozenset(
            word[at : at + PIECE_LETTERS]
            for word in padded
            for at in range(len(word) - PIECE_LETTERS + 1)
        )


def wordings(document: Sequence[str]) -> tuple[Wording, ...]:
    """Kept by document, since a long one would push its own sentences out of any other cache."""
    return _wordings(tuple(document))


@lru_cache(maxsize=4)
def _wordings(document: tuple[str, ...]) -> tuple[Wording, ...]:
    return tuple(map(Wording, document))
