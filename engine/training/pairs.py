"""Training pairs for the modules, from summarised documents and from sentence compressions."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from engine.corpus.document import Document
from engine.modules.guards import first_failed, keeps_word_order
from engine.training.alignment import align
from engine.training.styles import style_of
from engine.words import content_stems

GUARDS_BY_MODULE = {
    "compression": ("shorter", "keeps-word-order", "one-sentence"),
    "paraphrase": ("differs", "invents-nothing", "one-sentence"),
    "fusion": ("uses-every-input", "invents-nothing", "one-sentence"),
}
# A target with words from nowhere teaches a module to make things up.
MAX_NEW_WORDS = {"compression": 0, "paraphrase": 1, "fusion": 2}
MAX_INPUT_WORDS = 60
PLAIN_PROMPT_SHARE = 0.25

_LABEL = re.compile(r"^(NEW|New): ")
_SPEAKER = re.compile(r"^[^:]{1,40}: ")
_CLAUSE_END = re.compile(r"(?<=[,;]) |(?<=,\") |(?<= --) ")


@dataclass(frozen=True, slots=True)
class Pair:
    module: str
    inputs: tuple[str, ...]
    target: str


def pairs_from_documents(documents: Iterable[Document]) -> Iterator[Pair]:
    """Yield a pair for each reference sentence that aligns to one or two document sentences."""
    for document in documents:
        for highlight in document.reference:
            target = _as_sentence(_LABEL.sub("", highlight))
            inputs = tuple(document.sentences[i] for i in align(target, document.sentences))
            if not inputs or _SPEAKER.match(target):
                continue
            if len(inputs) == 1:
                module = "compression" if keeps_word_order(inputs, target) else "paraphrase"
                yield Pair(module, inputs, target)
            else:
                yield Pair("fusion", inputs, target)
                # Above height 1, fusion is given sentences that are already compressed.
                yield Pair("fusion", tuple(_used_clauses(text, target) for text in inputs), target)


def compression_pair(source: str, target: str) -> Pair:
    source = source.replace("``", '"').replace("''", '"')
    target = target.replace("``", '"').replace("''", '"')
    return Pair("compression", (source,), _as_sentence(target))


def select_pairs(pairs: Iterable[Pair], per_module: int, rng: random.Random) -> list[Pair]:
    """Return up to `per_module` sound pairs of each module, as even across styles as can be."""
    by_style: dict[str, dict[str, list[Pair]]] = defaultdict(lambda: defaultdict(list))
    for pair in filter(_is_sound, dict.fromkeys(pairs)):
        by_style[pair.module][style_of(pair.inputs, pair.target)].append(pair)
    selected: list[Pair] = []
    for styles in by_style.values():
        for group in styles.values():
            rng.shuffle(group)
        in_turn = chain.from_iterable(zip_longest(*styles.values()))
        selected += [pair for pair in in_turn if pair][:per_module]
    return selected


def as_examples(pairs: Sequence[Pair], rng: random.Random) -> list[tuple[str, str]]:
    """Return (prompt, target) texts. Most prompts name the target's style, and the rest do not."""
    examples = []
    for pair in pairs:
        style = (
            "" if rng.random() < PLAIN_PROMPT_SHARE else " " + style_of(pair.inputs, pair.target)
        )
        examples.append((f"{pair.module}{style}: {' </s> '.join(pair.inputs)}", pair.target))
    return examples


def _is_sound(pair: Pair) -> bool:
    new_words = content_stems(pair.target).difference(*map(content_stems, pair.inputs))
    return (
        len(content_stems(pair.target) - new_words) >= 2
        and len(new_words) <= MAX_NEW_WORDS[pair.module]
        and pair.target.count('"') % 2 == 0
        and not (pair.module == "compression" and _has_stray_marks(pair.inputs[0], pair.target))
        and all(len(text.split()) <= MAX_INPUT_WORDS for text in pair.inputs)
        and first_failed(GUARDS_BY_MODULE[pair.module], pair.inputs, pair.target) is None
    )


def _has_stray_marks(source: str, target: str) -> bool:
    """Whether a deletion left a comma or a space in the wrong place, as in `his, extension`."""
    known = source.lower().split()
    known += [token.strip(",.;:\"'()") for token in known]
    return any(token not in known for token in target.lower().split()[:-1])


def _used_clauses(sentence: str, target: str) -> str:
    clauses = _CLAUSE_END.split(sentence)
    used = [i for i, clause in enumerate(clauses) if content_stems(clause) & content_stems(target)]
    kept = " ".join(clauses[used[0] : used[-1] + 1])
    return _as_sentence(
        (kept if kept.count('"') % 2 == 0 else kept.replace('"', "")).rstrip(",;- ")
    )


def _as_sentence(text: str) -> str:
    text = text[:1].upper() + text[1:]
    return text if text.rstrip("\"'”’").endswith((".", "?", "!")) else text + "."
