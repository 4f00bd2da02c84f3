"""Tells English from other languages, well enough for a warning."""

import re
from collections.abc import Sequence

_SAMPLE_CHARACTERS = 1_000
_WORDS_TO_JUDGE_BY = 30
_WORD = re.compile(r"[^\W\d_]+")
# Frequent in English, and not also frequent in another language of the Latin alphabet.
_ENGLISH = re.compile(
    r"\b(?:the|and|of|that|with|from|this|have|been|were|which|their|they|you|she|his|it|said)\b"
)


def is_english(sentences: Sequence[str]) -> bool:
    sample = " ".join(sentences)[:_SAMPLE_CHARACTERS].lower()
    words = _WORD.findall(sample)
    letters = "".join(words)
    if 2 * len(letters.encode("ascii", "ignore")) < len(letters):
        return False
    return len(words) < _WORDS_TO_JUDGE_BY or 50 * len(_ENGLISH.findall(sample)) >= len(words)
