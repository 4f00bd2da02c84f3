"""Makes the summarizer of each system in the catalog. Each imports its own heavy libraries."""

import json
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from engine.corpus.document import Document
from engine.errors import ModelError
from engine.modules.backends.hardware import Hardware
from engine.modules.interface import StepStore
from engine.program.notation import parse_program
from engine.program.tree import Leaf, Program
from engine.summarizers import oracles
from engine.summarizers.choosing import likeliest_sentences
from engine.summarizers.deletion import Selection, deletion_program
from engine.summarizers.generator.layout import TUNED_GENERATOR
from engine.summarizers.interface import CUT, Summarizer, Summary
from engine.summarizers.llm import Llm, write_program, write_summary
from engine.summarizers.random_program import random_program
from engine.summarizers.shipped import saved_layouts, shipped_weights

if TYPE_CHECKING:
    from engine.summarizers.exconsumm import ExConSumm

Extractor = Callable[[Document], Sequence[int]]
# Chooses a document's eligible sentences, and says whether the document was cut to do so.
_Eligible = Callable[[Document], tuple[Sequence[int], bool]]
_Write = Callable[[Sequence[str], Sequence[int]], Summary]


@dataclass(frozen=True, slots=True)
class Setup:
    """A system's settings with their defaults filled in, and what it runs with."""

    system: str
    model: str
    weights: Path
    is_seq2seq: bool
    drafts: int
    ranker: Path
    sentences: int
    seed: int
    arities: Mapping[str, int]
    hardware: Hardware
    eligible: _Eligible
    llm: Callable[[], Llm]
    store: StepStore


def whole(document: Document) -> tuple[Sequence[int], bool]:
    return range(len(document.sentences)), False


def extracts(hardware: Hardware, extractor: Extractor | None) -> _Eligible:
    if extractor:
        return lambda document: (extractor(document), False)
    network = _exconsumm(shipped_weights("exconsumm-extractive"), hardware)
    limit = network.layout.max_sentences
    return lambda document: (
        sorted(network.select(document.sentences)),
        len(document.sentences) > limit,
    )


def lead(setup: Setup) -> Summarizer:
    def summarize(document: Document) -> Summary:
        first = document.sentences[: setup.sentences]
        return Summary(first, Program(tuple(map(Leaf, range(len(first))))))

    return summarize


def oracle(select: Callable[[Document, int], Selection], setup: Setup) -> Summarizer:
    return lambda document: _kept(document, select(document, setup.sentences))


def compressive_oracle(setup: Setup) -> Summarizer:
    tag = _tagger(setup)
    return lambda document: _kept(
        document, oracles.compressive_oracle(document, tag(document.sentences))
    )


def extract_then_compress(setup: Setup) -> Summarizer:
    tag = _tagger(setup)

    def summarize(document: Document) -> Summary:
        indices, cut = setup.eligible(document)
        tags = tag([document.sentences[index] for index in indices])
        return _kept(document, dict(zip(indices, tags, strict=True)), cut)

    return summarize


def hub(setup: Setup) -> Summarizer:
    from engine.summarizers.hub import HubSummarizer

    return HubSummarizer(setup.model, setup.hardware)


def llm_summaries(setup: Setup) -> Summarizer:
    return partial(write_summary, setup.llm(), setup.sentences)


def llm_programs(setup: Setup) -> Summarizer:
    return partial(write_program, setup.llm(), setup.sentences, setup.arities, setup.store)


def exconsumm(setup: Setup) -> Summarizer:
    network = _exconsumm(setup.weights, setup.hardware)
    trained_for = "exconsumm-compressive" if network.compresses else "exconsumm-extractive"
    if trained_for != setup.system:
        raise ModelError(f"The model in {setup.model} is for --system {trained_for}.")
    limit = network.layout.max_sentences
    return lambda document: _kept(
        document, network.select(document.sentences), len(document.sentences) > limit
    )


def random_programs(setup: Setup) -> Summarizer:
    counts = json.loads(saved_layouts(shipped_weights("joint"))["generator"])["shapes"]
    programs = {parse_program(f"[{shape.replace('·', '<D1>')}]"): n for shape, n in counts.items()}
    shapes = [
        program.sourced_trees()[0]
        for program, count in programs.items()
        if all(setup.arities.get(step.module) == len(step.children) for step in program.steps())
        for _ in range(count)
    ]

    def summarize(document: Document) -> Summary:
        indices, cut = setup.eligible(document)
        # Seeded by the document, so that a resumed run draws what an unbroken one would.
        rng = random.Random(f"{setup.seed} {document.id}")
        return Summary((), random_program(shapes, indices, rng), (CUT,) * cut)

    return summarize


def generator(setup: Setup) -> Summarizer:
    write = _writer(setup)

    def summarize(document: Document) -> Summary:
        indices, cut = setup.eligible(document)
        summary = write(document.sentences, indices)
        return replace(summary, notes=tuple(sorted({*summary.notes, *(CUT,) * cut})))

    return summarize


def _writer(setup: Setup) -> _Write:
    tuned_layout = None if setup.is_seq2seq else saved_layouts(setup.weights).get(TUNED_GENERATOR)
    if setup.drafts > 1 and (setup.is_seq2seq or tuned_layout):
        raise ModelError(
            "A seq2seq generator writes one program. It takes no --drafts or --ranker."
        )
    if setup.is_seq2seq:
        from engine.summarizers.generator.seq2seq import Seq2SeqGenerator

        return Seq2SeqGenerator.load(setup.model, setup.arities, setup.hardware).write
    if tuned_layout:
        from engine.summarizers.generator.tuned import TunedGenerator

        tuned = TunedGenerator.load(setup.weights, tuned_layout, setup.hardware)
        tuned.layout.check_fits(setup.system, setup.arities)
        return tuned.write
    return _pointer(setup)


def _pointer(setup: Setup) -> _Write:
    from engine.summarizers.generator.network import PointerGenerator
    from engine.summarizers.neural.ranker import Ranker

    device = setup.hardware.resolved().device
    network = PointerGenerator.load(setup.weights, device)
    network.layout.check_fits(setup.system, setup.arities)
    if setup.drafts == 1:
        return network.write
    ranker = Ranker.load(setup.ranker, device)

    def write(sentences: Sequence[str], eligible: Sequence[int]) -> Summary:
        forecast, read = ranker.forecast(sentences)
        within = [index for index in eligible if index < read] or eligible
        likeliest = likeliest_sentences(sentences, within, forecast)
        drafts = network.drafts(sentences, likeliest, setup.drafts)
        return Summary((), drafts[0], (CUT,) * (read < len(sentences)), drafts, forecast)

    return write


def _kept(document: Document, selection: Selection, cut: bool = False) -> Summary:
    program = deletion_program(document.sentences, selection)
    return Summary(program.summary(document.sentences), program, (CUT,) * cut)


def _exconsumm(weights: Path, hardware: Hardware) -> "ExConSumm":
    from engine.summarizers.exconsumm import ExConSumm

    return ExConSumm.load(weights, hardware.resolved().device)


def _tagger(setup: Setup) -> Callable[[Sequence[str]], list[list[bool]]]:
    from engine.summarizers.neural.tagger import SpanTagger

    return SpanTagger.load(setup.weights, setup.hardware.resolved().device).tag_sentences
