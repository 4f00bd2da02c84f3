"""Trains ExConSumm on the labels of an oracle."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from pydantic import Field
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from tqdm import tqdm

from engine.corpus.document import Document
from engine.modules.backends.devices import choose_device
from engine.summarizers.exconsumm import ExConSumm, ExConSummLayout, span_features
from engine.summarizers.neural.features import Reading, joined
from engine.summarizers.neural.layers import owners
from engine.summarizers.neural.tagger import SpanTagger
from engine.summarizers.oracles import bag_of_words_oracle, compressive_oracle, extractive_oracle
from engine.summarizers.shipped import WEIGHTS_FILE
from engine.training.fitting import Schedule, fit
from engine.training.ranker import salient, with_references
from engine.training.resuming import job_digest, read_checkpoint
from engine.validation import Settings

# The best summary picks up fragments that match the reference by luck, which teach nothing.
MIN_GAIN = 2.5


class LossWeights(Settings):
    """The weight of each class's mean loss, and of the encoder's own salience loss."""

    drop_sentence: float = Field(default=2.0, gt=0)
    keep_sentence: float = Field(default=1.0, gt=0)
    drop_word: float = Field(default=1.0, gt=0)
    keep_word: float = Field(default=0.5, gt=0)
    salience: float = Field(default=10.0, ge=0)


# Tuned for ROUGE-1 on held-out CNN stories. A lower weight on dropping gives longer summaries.
TUNED_WEIGHTS: dict[str, dict[str, float]] = {
    "extractive": {"drop_sentence": 1.25},
    "compressive": {"drop_sentence": 1.0, "drop_word": 0.15},
    "bow": {},
}


def loss_weights(oracle: str, **changes: float) -> LossWeights:
    return LossWeights.checked(TUNED_WEIGHTS[oracle] | changes, "Loss weights")


@dataclass(frozen=True, slots=True)
class Labelled:
    reading: Reading
    spans: torch.Tensor
    sentences: torch.Tensor
    words: torch.Tensor
    salient: torch.Tensor


def train_exconsumm(
    documents: Sequence[Document],
    layout: ExConSummLayout,
    weights: LossWeights,
    schedule: Schedule,
    folder: Path,
    device: str,
    tagger: SpanTagger | None = None,
) -> ExConSumm:
    """The compressive oracle needs `tagger`, and the model then keeps a copy of it."""
    usable = with_references(documents)
    checkpoint = folder / "checkpoint.pt"
    job = job_digest([layout, weights, schedule, *usable])
    read_checkpoint(checkpoint, job)
    torch.manual_seed(schedule.seed)
    network = ExConSumm(layout.model_copy(update={"tagger": tagger and tagger.layout}))
    if tagger and network.tagger:
        network.tagger.load_state_dict(tagger.state_dict())
    network.to(choose_device(device))
    examples = [labelled(document, network) for document in tqdm(usable, "Labelling", unit="doc")]
    fit(
        network, examples, lambda batch: loss_of(batch, network, weights), schedule, checkpoint, job
    )
    network.save(folder / WEIGHTS_FILE)
    return network


def labelled(whole: Document, network: ExConSumm) -> Labelled:
    document = Document(whole.id, whole.sentences[: network.layout.max_sentences], whole.reference)
    reading = network.read(document.sentences)
    tags = network.tags(reading)
    if network.layout.oracle == "compressive":
        selection = compressive_oracle(document, tags, MIN_GAIN)
    else:
        oracle = bag_of_words_oracle if network.layout.oracle == "bow" else extractive_oracle
        selection = oracle(document)
    words = [selection.get(at) or [False] * len(own) for at, own in enumerate(tags)]
    return Labelled(
        reading,
        span_features(tags),
        torch.tensor([at in selection for at in range(len(tags))]),
        torch.tensor([keep for own in words for keep in own]),
        salient(document.sentences, document.reference),
    )


def loss_of(batch: Sequence[Labelled], network: ExConSumm, weights: LossWeights) -> torch.Tensor:
    reading = joined([example.reading for example in batch], network.device)
    spans, sentences, words, wanted = (
        torch.cat([getattr(example, name) for example in batch]).to(network.device)
        for name in ("spans", "sentences", "words", "salient")
    )
    logits = network(reading, spans, sentences, words)
    document_of, sentence_of = map(
        owners, (reading.sentences_per_document, reading.tokens_per_sentence)
    )
    by_class = weights.drop_sentence, weights.keep_sentence
    loss = class_loss(logits.sentences, sentences, document_of, by_class) / len(batch)
    if logits.words is not None:
        asked, by_class = sentences[sentence_of], (weights.drop_word, weights.keep_word)
        groups = document_of[sentence_of[asked]]
        loss = loss + class_loss(logits.words, words[asked], groups, by_class) / len(batch)
    salience = binary_cross_entropy_with_logits(logits.salience, wanted.float())
    return loss + weights.salience * salience


def class_loss(
    logits: torch.Tensor, kept: torch.Tensor, groups: torch.Tensor, weights: tuple[float, float]
) -> torch.Tensor:
    """Sum, over groups and classes, the class's weight times its mean negative log-likelihood."""
    classes = kept.long()
    cells = 2 * groups + classes
    losses = cross_entropy(logits, classes, logits.new_tensor(weights), reduction="none")
    return (losses / cells.bincount()[cells]).sum()
