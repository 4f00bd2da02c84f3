"""ROUGE F1 from 0 to 100. The values are rouge-score's with stemming, computed faster."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from statistics import fmean

from rapidfuzz.distance import LCSseq

from engine.version import VERSION
from engine.words import stem

METRICS = ("rouge1", "rouge2", "rougeL", "rougeLsum")
LABELS = dict(zip(METRICS, ("ROUGE-1", "ROUGE-2", "ROUGE-L", "ROUGE-Lsum"), strict=True))
SIGNATURE = f"rouge:f1|stemmer:porter|average:mean|sumprog:{VERSION}"

Scores = Mapping[str, float]

Tokens = tuple[str, ...]

_TOKEN = re.compile(r"[a-z0-9]+")


@lru_cache(maxsize=8192)
def tokens(text: str) -> Tokens:
    return tuple([stem(word) if len(word) > 3 else word for word in _TOKEN.findall(text.lower())])


def rouge_1(text: str, reference: str) -> float:
    return _unigram_f(tokens(text), tokens(reference))


def rouge_2(text: str, reference: str) -> float:
    return _bigram_f(tokens(text), tokens(reference))


def rouge_l(text: str, reference: str) -> float:
    return _subsequence_f(tokens(text), tokens(reference))


def f_score(shared: int, length: int, reference_length: int) -> float:
    return 200 * shared / (length + reference_length) if shared else 0.0


def rouge_lsum(text: str, reference: str) -> float:
    """Both texts hold one sentence a line."""
    return _union_f(_lines(text), _lines(reference))


def score_summary(summary: Sequence[str], reference: Sequence[str]) -> dict[str, float]:
    """Return ROUGE-1, -2, -L and -Lsum F1, from 0 to 100, for two lists of sentences."""
    our_lines, their_lines = _lines("\n".join(summary)), _lines("\n".join(reference))
    ours, theirs = tuple(chain(*our_lines)), tuple(chain(*their_lines))
    return {
        "rouge1": _unigram_f(ours, theirs),
        "rouge2": _bigram_f(ours, theirs),
        "rougeL": _subsequence_f(ours, theirs),
        "rougeLsum": _union_f(our_lines, their_lines),
    }


def best_scores(summary: Sequence[str], references: Sequence[Sequence[str]]) -> dict[str, float]:
    """Each metric takes the reference that is best for it, as rouge-score's `score_multi` does."""
    scores = [score_summary(summary, reference) for reference in references]
    return {metric: max(score[metric] for score in scores) for metric in METRICS}


def rouge_signature(has_other_references: bool) -> str:
    return SIGNATURE + "|references:score_multi" * has_other_references


def mean_scores(scores: Sequence[Scores]) -> dict[str, float]:
    return {metric: fmean(score[metric] for score in scores) for metric in METRICS}


def _lines(text: str) -> list[Tokens]:
    return [tokens(line) for line in text.split("\n")]


def _shared(ours: Iterable[Hashable], theirs: Iterable[Hashable]) -> int:
    first, second = Counter(ours), Counter(theirs)
    return sum([min(first[item], second[item]) for item in first.keys() & second.keys()])


def _unigram_f(ours: Tokens, theirs: Tokens) -> float:
    return f_score(_shared(ours, theirs), len(ours), len(theirs))


def _bigram_f(ours: Tokens, theirs: Tokens) -> float:
    return f_score(_shared(pairwise(ours), pairwise(theirs)), len(ours) - 1, len(theirs) - 1)


def _subsequence_f(ours: Tokens, theirs: Tokens) -> float:
    return f_score(LCSseq.similarity(ours, theirs), len(ours), len(theirs))


def _union_f(ours: Sequence[Tokens], theirs: Sequence[Tokens]) -> float:
    matched = chain.from_iterable(_in_subsequences(line, ours) for line in theirs)
    if not (hits := _shared(chain(*ours), matched)):
        return 0.0
    # In rouge-score's order of operations, so that the last digit is the same too.
    precision, recall = hits / sum(map(len, ours)), hits / sum(map(len, theirs))
    return 100 * (2 * precision * recall / (precision + recall))


def _in_subsequences(reference: Tokens, sentences: Sequence[Tokens]) -> Iterator[str]:
    """Yield the reference's tokens that are in its longest common subsequence with any sentence.

    There may be several longest ones, and rapidfuzz does not choose the one that rouge-score does.
    So this fills the usual table a column at a time, with a bit for each place in the reference.
    """
    places: dict[str, int] = {}
    for index, token in enumerate(reference):
        places[token] = places.get(token, 0) | 1 << index
    everywhere, union = (1 << len(reference)) - 1, 0
    for sentence in sentences:
        columns, level = [], everywhere  # A bit is clear where the column's value goes up.
        for token in sentence:
            if matches := places.get(token, 0):
                met = level & matches
                level = (level + met) | (level - met)
            columns.append((matches, matches | ~level))
        # Back from the last cell: up each column to a match or a rise, then to the one before.
        above = everywhere
        for matches, stops in reversed(columns):
            if not (reachable := stops & above):
                break
            stop = 1 << (reachable.bit_length() - 1)
            union |= matches & stop
            above = stop - 1 if matches & stop else 2 * stop - 1
    return (token for index, token in enumerate(reference) if union >> index & 1)
