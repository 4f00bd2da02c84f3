"""Finds training pairs for the modules, in summarised documents and in files of sentence pairs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from engine.corpus.document import Document
from engine.modules.guards import keeps_word_order
from engine.program.tree import Program, Step, inputs_of, text_of
from engine.training.alignment import align, closest, partners
from engine.words import cased_words, content_stems

MAX_JOINED_WORDS = 26
PARTNERS = 2

_LABEL = re.compile(r"^(NEW|New): ")
_SPEAKER = re.compile(r"^[^:]{1,40}: ")
_CLAUSE_END = re.compile(r"(?<=[,;]) |(?<=,\") |(?<= --) ")
_TOKENISER_SPACE = re.compile(r" (?=[,.;:!?%)](?: |$)|'s\b|n't\b)|(?<=[($]) ")


@dataclass(frozen=True, slots=True)
class Pair:
    """`from_highlight` is a target that an editor wrote as one sentence of a summary.

    One that is `abstractive` may say what its inputs do not. One that is `given` is a step of
    a program, and was not found by alignment.
    """

    module: str
    inputs: tuple[str, ...]
    target: str
    from_highlight: bool = False
    abstractive: bool = False
    given: bool = False


def pairs_from_documents(documents: Sequence[Document]) -> Iterator[Pair]:
    """Yield pairs for each reference sentence that aligns to one or two document sentences."""
    vocabulary = {
        word for document in documents for word in cased_words(" ".join(document.sentences))
    }
    for document in documents:
        single: dict[int, str] = {}
        for highlight in document.reference:
            target = _as_sentence(_LABEL.sub("", highlight))
            sources = align(target, document.sentences)
            if not sources or _SPEAKER.match(target):
                continue
            inputs = tuple(document.sentences[i] for i in sources)
            # Above height 1, a module is given sentences that are already compressed.
            for texts in (inputs, tuple(_used_clauses(text, target) for text in inputs)):
                yield Pair(_module_for(texts, target), texts, target, from_highlight=True)
            if len(sources) == 1:
                single[sources[0]] = target
        yield from _joins(document.sentences, single, vocabulary)


def abstractive_pairs(documents: Sequence[Document]) -> Iterator[Pair]:
    """Pair each reference sentence with its closest source, however little of it that covers.

    The source comes alone, and with each of the sentences that add most to it.
    """
    for document in documents:
        for target in map(_as_sentence, document.reference):
            first = closest(target, document.sentences)
            others = partners(target, document.sentences, first)[:PARTNERS]
            for sources in ([first], *(sorted([first, other]) for other in others)):
                inputs = tuple(document.sentences[i] for i in sources)
                module = _module_for(inputs, target)
                yield Pair(module, inputs, target, from_highlight=True, abstractive=True)


def pairs_from_program(
    program: Program, sentences: Sequence[str], explained: Sequence[str], abstractive: bool = False
) -> Iterator[Pair]:
    """Yield each step, and each root's inputs with the sentence that its tree stands for."""
    made = [(step, text_of(step, sentences)) for step in program.steps()]
    made += (
        (root, _as_sentence(target))
        for root, target in zip(program.trees, explained, strict=True)
        if isinstance(root, Step)
    )
    for step, text in made:
        yield Pair(step.module, inputs_of(step, sentences), text, False, abstractive, given=True)


def sentence_pair(sources: Sequence[str], target: str) -> Pair:
    """Return a compression, a paraphrase or a fusion, from text that may be tokenised."""
    inputs, target = tuple(map(_detokenised, sources)), _as_sentence(_detokenised(target))
    return Pair(_module_for(inputs, target), inputs, target)


def _module_for(inputs: Sequence[str], target: str) -> str:
    if len(inputs) == 2:
        return "fusion"
    return "compression" if keeps_word_order(inputs, target) else "paraphrase"


def _joins(
    sentences: Sequence[str], highlights: dict[int, str], vocabulary: set[str]
) -> Iterator[Pair]:
    """Yield fusions that give two highlights as one sentence.

    Editors fuse only sentences that belong together. Trained on their pairs alone, the module
    drops one input of any other two.
    """
    for first, second in combinations(sorted(highlights), 2):
        ending = highlights[second]
        if not _is_name(cased_words(ending)[0], sentences, vocabulary):
            ending = ending[0].lower() + ending[1:]
        target = _joined(highlights[first], ending)
        if len(target.split()) <= MAX_JOINED_WORDS and target.count(" and ") == 1:
            inputs = sentences[first], sentences[second]
            yield Pair("fusion", inputs, target)
            yield Pair("fusion", (highlights[first], inputs[1]), target)
            yield Pair("fusion", (inputs[0], highlights[second]), target)


def _is_name(word: str, sentences: Sequence[str], vocabulary: set[str]) -> bool:
    """Whether no document has the word in lower case, or this one capitalises it mid-sentence."""
    mid_sentence = any(word in cased_words(sentence)[1:] for sentence in sentences)
    is_acronym = word[1:2].isupper() or word in ("I", "U")
    return (
        is_acronym or word.lower() not in vocabulary or (mid_sentence and bool(content_stems(word)))
    )


def _joined(first: str, second: str) -> str:
    subject, _, predicate = second.partition(" ")
    if subject in ("he", "she", "it", "they") and first.lower().startswith(f"{subject} "):
        return f"{first.rstrip('.')} and {predicate}"
    return f"{first.rstrip('.')}, and {second}"


def _used_clauses(sentence: str, target: str) -> str:
    clauses = _CLAUSE_END.split(sentence)
    used = [i for i, clause in enumerate(clauses) if content_stems(clause) & content_stems(target)]
    kept = " ".join(clauses[used[0] : used[-1] + 1])
    return _as_sentence(
        (kept if kept.count('"') % 2 == 0 else kept.replace('"', "")).rstrip(",;- ")
    )


def _detokenised(text: str) -> str:
    return _TOKENISER_SPACE.sub("", text.replace("``", '"').replace("''", '"'))


def _as_sentence(text: str) -> str:
    text = text[:1].upper() + text[1:]
    return text if text.rstrip("\"'”’").endswith((".", "?", "!")) else text + "."
