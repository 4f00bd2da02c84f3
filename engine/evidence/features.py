"""What the source ranker knows of each document sentence, given one summary sentence."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import LCSseq

from engine.evidence.wording import Wording, wordings
from engine.words import cased_words, stem

Column = NDArray[np.float64]

COVER_SENTENCES = 4

_OPENS_WITH_PRONOUN = re.compile(
    r"\W*(\w+\W+){0,3}?(he|she|it|they|his|her|their|this)\b", re.IGNORECASE
)


def features(
    sentence: str, document: Sequence[str], rarity: Mapping[str, float]
) -> dict[str, Column]:
    """Return a column for each feature, with a row for each sentence of the document.

    `rarity` weighs each content stem of `sentence`.
    """
    ours, theirs = Wording(sentence), wordings(document)
    wanted = ours.content
    shared = [wanted & other.content for other in theirs]
    repeats = Counter(word for words_ in shared for word in words_)

    def covered(among: frozenset[str], weights: Mapping[str, float] = rarity) -> Column:
        # fsum, because the order of a set differs between processes and must not move a tie.
        total = math.fsum(weights[word] for word in wanted) or 1.0
        found = {own: math.fsum(weights[w] for w in among & own) / total for own in set(shared)}
        return np.array([found[own] for own in shared])

    names = wanted & {stem(word.lower()) for word in cased_words(sentence) if word[0].isupper()}
    in_document = {word: 1 / max(repeats[word], 1) for word in wanted}
    overlaps = {
        "rare_words": covered(wanted),
        "own_words": covered(wanted, in_document),
        "words_but_names": covered(wanted - names),
        "bigrams": np.array([_share(ours.bigrams, other.bigrams) for other in theirs]),
        "word_pieces": np.array([_share(ours.pieces, other.pieces) for other in theirs]),
        "in_order": np.array([_in_order(ours.stems, other.stems) for other in theirs]),
    }
    best = int((overlaps["rare_words"] + overlaps["own_words"] + overlaps["bigrams"]).argmax())
    place = np.arange(len(document))

    gain, turn, left = np.zeros(len(document)), np.zeros(len(document)), wanted
    for number in range(1, COVER_SENTENCES + 1):
        adds = covered(left)
        at = best if number == 1 else int((adds + overlaps["rare_words"] / 1000).argmax())
        if adds[at]:
            gain[at], turn[at], left = adds[at], 1 / number, left - shared[at]

    first_mention, left = np.zeros(len(document)), wanted
    for at, own in enumerate(shared):
        first_mention[at] = math.fsum(rarity[word] for word in own & left)
        left -= own

    names_lacking = names - shared[best]
    gives_names = np.array([_share(names_lacking, own) for own in shared])
    lengths = np.array([len(other.content) for other in theirs])
    counts = np.array(list(map(len, shared)))
    columns = {
        **overlaps,
        **{f"{name}_of_best": column / (column.max() or 1) for name, column in overlaps.items()},
        "names": covered(names),
        "gain": gain,
        "root_of_gain": np.sqrt(gain),
        "turn": turn,
        "adds_to_best": covered(wanted - shared[best]),
        "repeats_best": covered(shared[best]),
        "first_mention": first_mention / (first_mention.sum() or 1),
        "gives_names": gives_names,
        "gives_names_before": gives_names * (place < best) / np.maximum(best - place, 1),
        "before_pronoun": (place == best - 1) * bool(_OPENS_WITH_PRONOUN.match(document[best])),
        "just_before": place == best - 1,
        "just_after": place == best + 1,
        "earlier": place < best,
        "nearness": 1 / (1 + abs(place - best)),
        "earliness": 1 / (1 + place),
        "length": np.log1p(lengths),
        "shared_words": np.log1p(counts),
        "share_used": counts / np.maximum(lengths, 1),
        "sentence_length": math.log1p(len(wanted)),
        "best_words": overlaps["rare_words"][best],
        "best_bigrams": overlaps["bigrams"][best],
    }
    return {name: np.zeros(len(document)) + column for name, column in columns.items()}


def _share(wanted: frozenset[str], offered: frozenset[str]) -> float:
    return len(wanted & offered) / max(len(wanted), 1)


def _in_order(ours: Sequence[str], theirs: Sequence[str]) -> float:
    return 2 * LCSseq.similarity(ours, theirs) / max(len(ours) + len(theirs), 1)
