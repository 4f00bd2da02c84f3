"""Trains the paper's generator: a seq2seq model that reads tagged sentences and writes programs."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from engine.corpus.document import Document
from engine.files import folder_digest
from engine.modules.backends.interface import Checkpoint
from engine.modules.backends.torch_backend import TorchBackend
from engine.program.tree import used_sentences
from engine.summarizers.generator.layout import TUNED_GENERATOR, Kind, limits_of
from engine.summarizers.generator.seq2seq import tagged
from engine.summarizers.generator.spelling import spelt
from engine.summarizers.generator.tuned import TunedLayout
from engine.summarizers.prompts import sentences_that_fit
from engine.summarizers.shipped import WEIGHTS_FILE
from engine.training.lora import Example, LoraSettings, train_lora
from engine.training.searched import Searched, within_reach


def train_tuned_generator(
    searched: Sequence[Searched],
    kind: Kind,
    arities: Mapping[str, int],
    settings: LoraSettings,
    input_tokens: int,
    folder: Path,
    device: str,
) -> None:
    usable, examples = lessons(searched, kind, settings.base, input_tokens)
    base = Path(settings.base)
    layout = TunedLayout(
        **limits_of([program for _, found in usable for program in found], kind, arities),
        base=settings.base,
        base_digest=folder_digest(base) if base.is_dir() else None,
        input_tokens=input_tokens,
    )
    metadata = {TUNED_GENERATOR: layout.model_dump_json()}
    train_lora(examples, settings, folder / WEIGHTS_FILE, device, metadata=metadata)


def lessons(
    searched: Sequence[Searched], kind: Kind, base: str, input_tokens: int
) -> tuple[list[Searched], list[Example]]:
    """Return the programs that lie within what the model reads, and the texts to train on.

    Extract-and-Build is shown only the leaves of a document's programs.
    """
    backend = TorchBackend(Checkpoint(base), "cpu")
    shown: dict[Document, Sequence[int]] = {}
    for document, programs in searched:
        sentences = document.sentences
        eligible = range(len(sentences)) if kind == "joint" else used_sentences(*programs)
        count = sentences_that_fit("", tagged(sentences, eligible), backend, input_tokens)
        shown[document] = eligible[:count]
    usable = within_reach(searched, lambda document: max(shown[document], default=-1) + 1)
    return usable, [
        (" ".join(tagged(document.sentences, shown[document])), spelt(program))
        for document, programs in usable
        for program in programs
    ]
