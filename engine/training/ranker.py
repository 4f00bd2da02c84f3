"""Trains the ranker on which of a document's words its reference has."""

import shutil
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from statistics import median

import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from engine.corpus.document import Document
from engine.errors import SumprogError
from engine.files import replacing
from engine.metrics.rouge import tokens
from engine.modules.backends.devices import choose_device, mixed_precision
from engine.summarizers.deletion import split_tokens
from engine.summarizers.neural.contextual import contextual_vectors
from engine.summarizers.neural.ranker import Ranker, RankerLayout
from engine.summarizers.shipped import WEIGHTS_FILE
from engine.training.fitting import Schedule, fit
from engine.training.resuming import job_digest, read_checkpoint

# Of a word's loss and a pair's. Pairs are rarer, and count for more in a forecast.
LOSS_WEIGHTS = (1.0, 3.0)
ENCODED = "encoded-documents.partial"


def train_ranker(
    documents: Sequence[Document],
    encoder: str,
    size: int,
    schedule: Schedule,
    folder: Path,
    device: str,
) -> Ranker:
    usable = with_references(documents)
    length = median(len(tokens(" ".join(document.reference))) for document in usable)
    checkpoint, job = folder / "checkpoint.pt", job_digest([encoder, size, schedule, *usable])
    read_checkpoint(checkpoint, job)
    device = choose_device(device)
    width = contextual_vectors(encoder, device).width
    layout = RankerLayout(encoder=encoder, encoder_width=width, size=size, reference_words=length)
    torch.manual_seed(schedule.seed)
    network = Ranker(layout)
    network.to(device)

    def states_of(document: Document) -> list[torch.Tensor]:
        """Encoding is most of the work, and a corpus's vectors may not fit in memory."""
        path = folder / ENCODED / f"{job_digest([encoder, document.sentences])}.pt"
        if not path.exists():
            with replacing(path) as partial, mixed_precision(device):
                torch.save(network.states(document.sentences), partial)
        return list(torch.load(path, weights_only=True))

    def loss_of(batch: Sequence[Document]) -> torch.Tensor:
        states = [states_of(document) for document in batch]
        logits = network([document.sentences for document in batch], states)
        labels = [
            salient(document.sentences[: len(own)], document.reference)
            for document, own in zip(batch, states, strict=True)
        ]
        wanted = torch.cat(labels).to(logits)
        return binary_cross_entropy_with_logits(logits, wanted, logits.new_tensor(LOSS_WEIGHTS))

    fit(network, usable, loss_of, schedule, checkpoint, job)
    network.save(folder / WEIGHTS_FILE)
    shutil.rmtree(folder / ENCODED, ignore_errors=True)
    return network


def with_references(documents: Sequence[Document]) -> list[Document]:
    if usable := [document for document in documents if document.reference]:
        return usable
    raise SumprogError("Training needs documents with reference summaries. These have none.")


def salient(sentences: Sequence[str], reference: Sequence[str]) -> torch.Tensor:
    """For each token: whether the reference has it, and has it followed by the next word."""
    target = tokens(" ".join(reference))
    unigrams, bigrams = set(target), set(pairwise(target))
    rows = []
    for sentence in sentences:
        following, own = "", []
        for token in reversed(split_tokens(sentence) or ["."]):
            stems = tokens(token) or ("",)
            own.append((stems[0] in unigrams, (stems[-1], following) in bigrams))
            following = stems[0] or following
        rows += own[::-1]
    return torch.tensor(rows)
