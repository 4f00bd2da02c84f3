"""Changes of meaning that keep so many words that an NLI model lets them pass."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from engine.search.clause_shape import has_main_verb
from engine.search.tagging import Word, tagged
from engine.search.word_classes import (
    ARTICLES,
    LIMITS,
    PREPOSITIONS,
    RELATES_A_NUMBER,
    REPORTING,
)
from engine.words import content_stems

WORDS_THAT_A_CONDITION_HOLDS = 8

_CONDITION = re.compile(
    r"(?<!even )(?<!as )(?<!asked )(?<!see )(?<!know )\b(if|unless|as long as)\b", re.IGNORECASE
)
_DOUBT = re.compile(
    r"\b(claim|alleg|accus|pretend|falsely|den(y|ie)|rumou?r|suspect|reportedly|whether\b|if\b)"
)


def invents_a_speaker(inputs: Sequence[str], output: str) -> bool:
    """The modules learned from highlights, many of which end in "police say"."""
    given = " ".join(inputs)
    known = {word.stem for word in tagged(given)}
    return any(
        not REPORTING.search(given) or (speaker.tag.startswith("NN") and speaker.stem not in known)
        for speaker, verb in pairwise(tagged(output))
        if verb.text in ("say", "says", "said")
    )


def drops_a_doubt(inputs: Sequence[str], output: str) -> bool:
    """Whether what an input only reports as a claim, or supposes, is now stated as a fact."""
    if _DOUBT.search(output.lower()) or REPORTING.search(output.replace('"', "")):
        return False
    kept = content_stems(output)
    for text in inputs:
        if doubt := _DOUBT.search(text.lower()):
            doubted = re.split(r"[,;]| --", text[doubt.end() :])[0]
            others = content_stems(text[: doubt.start()])
            if len(kept & content_stems(doubted) - others) >= min(2, len(content_stems(doubted))):
                return True
    return False


def drops_a_condition(inputs: Sequence[str], output: str) -> bool:
    """Whether what an input says only "if" something holds is now said outright."""
    if _CONDITION.search(output):
        return False
    kept = content_stems(output)
    for text in inputs:
        if condition := _CONDITION.search(text):
            before = " ".join(text[: condition.start()].split()[-WORDS_THAT_A_CONDITION_HOLDS:])
            held = before or text.partition(", ")[2]
            if kept & content_stems(held):
                return True
    return False


def drops_a_limit(inputs: Sequence[str], output: str) -> bool:
    """As when "a potential prize", "up to four" or "none of the other planes" loses its limit."""
    kept = {word.text for word in tagged(output)}
    for words in map(tagged, inputs):
        for at, (previous, word) in enumerate(pairwise(words), start=1):
            pair = f"{previous.text} {word.text}"
            if pair == "up to" and "up" not in kept:
                things = [thing for thing in words[at + 1 : at + 2] if thing.tag == "CD"]
            elif (word.text in LIMITS or pair == "the other") and word.text not in kept:
                limited = _noun_phrase(words[at + 1 :])
                things = [thing for thing in limited if thing.tag in ("NN", "NNS", "CD")]
            else:
                continue
            if any(thing.text in kept for thing in things):
                return True
    return False


def puts_an_owner_for_a_thing(inputs: Sequence[str], output: str) -> bool:
    """As when "Russia's fleet is on alert" becomes "Russia is on alert"."""
    given = [word for text in inputs for word in tagged(text)]
    made = tagged(output)
    acting = {word.text for word, following in pairwise(made) if following.is_verb}
    bare = (acting | {made[-1].text}) - {word.text for word in given}
    kept = {word.stem for word in made}
    return any(
        word.text[:-2] in bare
        and not any(thing.stem in kept for thing in _noun_phrase(given[at + 1 :]))
        for at, word in enumerate(given)
        if word.text.endswith(("'s", "’s")) and word.is_noun
    )


def takes_a_subject_from_a_phrase(inputs: Sequence[str], output: str) -> bool:
    """As when "The visit of Hale comes" becomes "Hale comes"."""
    if len(inputs) > 1:
        return False
    given = [word for word in tagged(inputs[0]) if word.text not in ARTICLES]
    opening = next((word for word in tagged(output) if word.text not in ARTICLES), None)
    if opening is None or not content_stems(opening.text):
        return False
    places = [at for at, word in enumerate(given) if word.text == opening.text]
    return bool(places) and all(
        at and _governs(given[at - 1]) and not _heads_a_clause(given[at:]) for at in places
    )


def relates_a_number_anew(inputs: Sequence[str], output: str) -> bool:
    """As when "has 11 million votes" becomes "leads by 11 million votes"."""
    known = {(one.text, other.text) for text in inputs for one, other in pairwise(tagged(text))}
    return any(
        word.text in RELATES_A_NUMBER and number.tag == "CD"
        for word, number in pairwise(tagged(output))
        if (word.text, number.text) not in known
    )


def merges_two_statements(inputs: Sequence[str], output: str) -> bool:
    """Of "A came, and B left on Monday", a paraphrase readily makes "A came on Monday"."""
    first, joined, second = inputs[0].partition(", and ")
    if len(inputs) > 1 or not joined or re.search(r"\b(and|but)\b|;", output):
        return False
    halves = content_stems(first), content_stems(second)
    own = (halves[0] - halves[1], halves[1] - halves[0])
    takes_from_both = all(words & content_stems(output) for words in own)
    return takes_from_both and has_main_verb(first, set()) and has_main_verb(second, set())


def _governs(word: Word) -> bool:
    return (word.text in PREPOSITIONS or word.text == "what") and not word.pauses


def _heads_a_clause(words: Sequence[Word]) -> bool:
    following = words[len(_noun_phrase(words)) :]
    return bool(following) and following[0].text in ("that", "which", "who", "whose")


def _noun_phrase(words: Sequence[Word]) -> list[Word]:
    """Return the nouns and modifiers with which `words` begin."""
    phrase = []
    for word in takewhile(lambda word: word.is_noun or word.tag.startswith("JJ"), words):
        phrase.append(word)
        if word.pauses:
            break
    return phrase
