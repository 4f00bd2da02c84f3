"""Finds training pairs for the modules, in summarised documents and in files of sentence pairs."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from engine.corpus.document import Document
from engine.modules.guards import keeps_word_order
from engine.training.alignment import align
from engine.words import cased_words, content_stems

MAX_JOINED_WORDS = 26

_LABEL = re.compile(r"^(NEW|New): ")
_SPEAKER = re.compile(r"^[^:]{1,40}: ")
_CLAUSE_END = re.compile(r"(?<=[,;]) |(?<=,\") |(?<= --) ")
_TOKENISER_SPACE = re.compile(r" (?=[,.;:!?%)](?: |$)|'s\b|n't\b)|(?<=[($]) ")
_SUBJECT_PRONOUN = re.compile(r"^(He|She|It|They) ")


@dataclass(frozen=True, slots=True)
class Pair:
    """`from_highlight` is a target that an editor wrote as one sentence of a summary."""

    module: str
    inputs: tuple[str, ...]
    target: str
    from_highlight: bool = False


def pairs_from_documents(documents: Iterable[Document]) -> Iterator[Pair]:
    """Yield pairs for each reference sentence that aligns to one or two document sentences."""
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
        yield from _joins(document.sentences, single)


def sentence_pair(sources: Sequence[str], target: str) -> Pair:
    """Return a compression, a paraphrase or a fusion, from text that may be tokenised."""
    inputs, target = tuple(map(_detokenised, sources)), _as_sentence(_detokenised(target))
    return Pair(_module_for(inputs, target), inputs, target)


def _module_for(inputs: Sequence[str], target: str) -> str:
    if len(inputs) == 2:
        return "fusion"
    return "compression" if keeps_word_order(inputs, target) else "paraphrase"


def _joins(sentences: Sequence[str], highlights: dict[int, str]) -> Iterator[Pair]:
    """Yield fusions that give two highlights as one sentence.

    Editors fuse only sentences that belong together. Trained on their pairs alone, the module
    drops one input of any other two.
    """
    for first, second in combinations(sorted(highlights), 2):
        target = _joined(highlights[first], highlights[second], " ".join(sentences))
        if len(target.split()) <= MAX_JOINED_WORDS and target.count(" and ") == 1:
            inputs = sentences[first], sentences[second]
            yield Pair("fusion", inputs, target)
            yield Pair("fusion", (highlights[first], inputs[1]), target)
            yield Pair("fusion", (inputs[0], highlights[second]), target)


def _joined(first: str, second: str, document: str) -> str:
    opening, shared = first.rstrip("."), first.split()[0] == second.split()[0]
    if shared and _SUBJECT_PRONOUN.match(second):
        return f"{opening} and {_SUBJECT_PRONOUN.sub('', second)}"
    word = cased_words(second)[0]
    is_name = word.lower() not in cased_words(document) and content_stems(word)
    return f"{opening}, and {second if is_name else second[0].lower() + second[1:]}"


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
