"""How close a sentence is to its target, and how close a move could come."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise

from engine.metrics.rouge import SentenceMetric, f_score, rouge_1, rouge_2, rouge_l, tokens


def blend(text: str, target: str) -> float:
    return (rouge_2(text, target) + rouge_l(text, target)) / 2


SENTENCE_METRICS: dict[str, SentenceMetric] = {
    "rouge1": rouge_1,
    "rouge2": rouge_2,
    "rougeL": rouge_l,
    "blend": blend,
}


def reach(texts: Sequence[str], target: str) -> float:
    """Return the score of a sentence that kept the target's words in `texts` and nothing else."""
    wanted = tokens(target)
    words = (Counter(chain.from_iterable(map(tokens, texts))) & Counter(wanted)).total()
    pairs = chain.from_iterable(pairwise(tokens(text)) for text in texts)
    bigrams = (Counter(pairs) & Counter(pairwise(wanted))).total()
    return (f_score(words, words, len(wanted)) + f_score(bigrams, words - 1, len(wanted) - 1)) / 2
