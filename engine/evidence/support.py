"""Whether a document supports each sentence of a summary, and which words it does not."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

from engine.evidence.clauses import Span, clauses, unknown_names_and_numbers
from engine.evidence.entailment import Entails, premise
from engine.evidence.framing import claim_start, claimed_stems, framing
from engine.evidence.sources import copied_from
from engine.evidence.wording import Wording, wordings
from engine.program.graph import NO_SOURCE
from engine.words import stems

METHOD = 3  # In each stored signature. Raise it with any change to the scores.
THRESHOLD = 0.5
EVIDENCE_SENTENCES = 4
CLAUSE_EVIDENCE_SENTENCES = 2
CONTEXT_WORDS = 230

# In log-odds. They were chosen on the tuning part of `benchmarks.agreement`.
SURE = 3.0  # Below this, the clauses are judged too.
REWORDING_COST = 4.0  # For a sentence with no three words in a row from the document.
NEW_WORD_COST = 0.5
DOUBTFUL = -0.3  # Below this, the sentence is judged again in its context.
CONTEXT_COST = 1.0
CUT = -2.0  # Becomes THRESHOLD.
SCALE = 2.0

# As in "£ 5 , he said". A tokeniser leaves these, and the model trusts such a text less.
_STRAY_SPACE = re.compile(r" (?=[,.;:!?%)](?: |$)|'s\b|n't\b)|(?<=[($£€]) ")


class Support(NamedTuple):
    """`evidence` has zero-based document sentences, and `spans` the characters that they lack.

    A sentence with a `framing` label claims nothing, and so counts in no mean.
    """

    score: float
    evidence: tuple[int, ...] = ()
    spans: tuple[Span, ...] = ()
    framing: str | None = None

    @property
    def is_unsupported(self) -> bool:
        return self.score < THRESHOLD


def check_sentences(
    summary: Sequence[str], document: Sequence[str], entails: Entails
) -> list[Support]:
    """Return each sentence's support, asking the model about all of them at once."""
    found = {sentence: plain for sentence in summary if (plain := _plain(sentence, document))}
    claims = {text: (claim_start(text), len(text)) for text in summary if text not in found}
    whole = _judged(claims.items(), document, EVIDENCE_SENTENCES, entails)
    doubts = {text: clauses(text, span[0]) for (text, span), odds in whole.items() if odds < SURE}
    parts = [(text, span) for text, spans in doubts.items() if len(spans) > 1 for span in spans]
    odds = whole | _judged(parts, document, CLAUSE_EVIDENCE_SENTENCES, entails)
    by_clause = {
        text: {part: odds[text, part] for part in doubts.get(text, [span])}
        for text, span in claims.items()
    }
    first = {
        text: _first_odds(text, document, whole[text, span], by_clause[text])
        for text, span in claims.items()
    }
    for text, final in (first | _in_context(first, document, entails)).items():
        found[text] = _support(text, document, final, by_clause[text])
    return [found[sentence] for sentence in summary]


def mean_support(found: Sequence[Support]) -> float | None:
    scores = [support.score for support in found if not support.framing]
    return fmean(scores) if scores else None


def evidence(claim: str, document: Sequence[str], limit: int) -> tuple[int, ...]:
    """Return the fewest sentences that have the claim's words and pairs of words, in order."""
    ours = Wording(claim)
    wanted = ours.content | ours.bigrams
    shared = {
        at: (ours.content & other.content) | (ours.bigrams & other.bigrams)
        for at, other in enumerate(wordings(document))
    }
    chosen: list[int] = []
    while shared and len(chosen) < limit:
        best = max(shared, key=lambda at: (len(shared[at] & wanted), len(shared[at])))
        if chosen and not shared[best] & wanted:
            break
        wanted -= shared.pop(best)
        chosen.append(best)
    return tuple(sorted(chosen))


def _plain(sentence: str, document: Sequence[str]) -> Support | None:
    """Return the verdict on a sentence that needs no model."""
    if (copied := copied_from(sentence, document)) is not None:
        return Support(1.0, (copied,))
    label = framing(sentence) if sentence else NO_SOURCE
    return Support(1.0, framing=label) if label else None


def _judged(
    parts: Collection[tuple[str, Span]], document: Sequence[str], limit: int, entails: Entails
) -> dict[tuple[str, Span], float]:
    """Return the log-odds that each part of a sentence follows from its own evidence."""
    claims = [sentence[start:end] for sentence, (start, end) in parts]
    pairs = [(_given(document, evidence(claim, document, limit)), claim) for claim in claims]
    return dict(zip(parts, map(_log_odds, entails(pairs)), strict=True))


def _first_odds(
    sentence: str, document: Sequence[str], whole: float, by_clause: Mapping[Span, float]
) -> float:
    """The model misses a sentence spliced from true pieces, which its wording gives away."""
    claim, (known, phrases) = sentence[claim_start(sentence) :], _vocabulary(tuple(document))
    own = _runs(stems(claim), 3)
    return (
        (whole + min(by_clause.values())) / 2
        - REWORDING_COST * len(own - phrases) / max(len(own), 1)
        - NEW_WORD_COST * len(claimed_stems(claim) - known)
    )


def _in_context(
    first: Mapping[str, float], document: Sequence[str], entails: Entails
) -> dict[str, float]:
    """Judge doubtful sentences again, since their evidence alone may not say who "he" is."""
    claims = {text: text[claim_start(text) :] for text, odds in first.items() if odds < DOUBTFUL}
    pairs = [(_given(document, _context(claim, document)), claim) for claim in claims.values()]
    return {
        text: min((first[text] + odds - CONTEXT_COST) / 2, DOUBTFUL)
        for text, odds in zip(claims, map(_log_odds, entails(pairs)), strict=True)
    }


def _context(claim: str, document: Sequence[str]) -> list[int]:
    """Return the evidence, and what is nearest to it or to the opening, the earlier first."""
    kept = set(evidence(claim, document, EVIDENCE_SENTENCES))
    anchors, lengths = [0, *kept], [len(text.split()) for text in document]
    room = CONTEXT_WORDS - sum(lengths[at] for at in kept)

    def distance(at: int) -> tuple[int, bool]:
        return min((abs(at - anchor), at > anchor) for anchor in anchors)

    for at in sorted(range(len(document)), key=distance):
        if at not in kept and lengths[at] <= room:
            kept.add(at)
            room -= lengths[at]
    return sorted(kept)


def _given(document: Sequence[str], chosen: Sequence[int]) -> str:
    return _STRAY_SPACE.sub("", premise([document[at] for at in chosen]))


def _support(
    sentence: str, document: Sequence[str], odds: float, by_clause: Mapping[Span, float]
) -> Support:
    claim, (known, _) = sentence[claim_start(sentence) :], _vocabulary(tuple(document))
    weakest = min(by_clause.values())
    score = round(1 / (1 + math.exp(min((CUT - odds) / SCALE, 50))), 4)
    wrong = [span for span, found in by_clause.items() if found <= max(weakest, 0)]
    spans = (
        span
        for clause in (wrong if score < THRESHOLD else [])
        for span in unknown_names_and_numbers(sentence, clause, known) or [clause]
    )
    return Support(score, evidence(claim, document, EVIDENCE_SENTENCES), tuple(spans))


@lru_cache(maxsize=4)
def _vocabulary(document: tuple[str, ...]) -> tuple[frozenset[str], frozenset[str]]:
    """Return the document's stems, and each three of them in a row."""
    every = [word for sentence in document for word in stems(sentence)]
    return frozenset(every), _runs(every, 3)


def _log_odds(probability: float) -> float:
    probability = min(max(probability, 1e-6), 1 - 1e-6)
    return math.log(probability / (1 - probability))


def _runs(words: Sequence[str], length: int) -> frozenset[str]:
    return frozenset(" ".join(words[at : at + length]) for at in range(len(words) - length + 1))
