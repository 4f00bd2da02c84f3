"""Trains the ranker on which of a document's words its reference has."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from statistics import median

import torch
from torch.nn.functional import binary_cross_entropy_with_logits
from tqdm import tqdm

from engine.corpus.document import Document
from engine.errors import SumprogError
from engine.metrics.rouge import tokens
from engine.modules.backends.devices import choose_device
from engine.summarizers.deletion import split_tokens
from engine.summarizers.neural.features import Reading, joined
from engine.summarizers.neural.ranker import Ranker, RankerLayout
from engine.summarizers.shipped import WEIGHTS_FILE
from engine.training.fitting import Schedule, fit
from engine.training.resuming import job_digest, read_checkpoint

# Of a word's loss and a pair's. Pairs are rarer, and count for more in a forecast.
LOSS_WEIGHTS = (1.0, 3.0)


def train_ranker(
    documents: Sequence[Document],
    vectors: str,
    size: int,
    schedule: Schedule,
    folder: Path,
    device: str,
) -> Ranker:
    usable = with_references(documents)
    length = median(len(tokens(" ".join(document.reference))) for document in usable)
    layout = RankerLayout(vectors=vectors, size=size, reference_words=length)
    checkpoint, job = folder / "checkpoint.pt", job_digest([layout, schedule, *usable])
    read_checkpoint(checkpoint, job)
    torch.manual_seed(schedule.seed)
    network = Ranker(layout)
    network.to(choose_device(device))
    examples = [
        (network.read(sentences), salient(sentences, document.reference))
        for document in tqdm(usable, "Labelling", unit="doc")
        for sentences in [document.sentences[: layout.max_sentences]]
    ]

    def loss_of(batch: Sequence[tuple[Reading, torch.Tensor]]) -> torch.Tensor:
        readings, labels = zip(*batch, strict=True)
        logits = network(joined(readings, network.device))
        wanted = torch.cat(labels).to(logits)
        return binary_cross_entropy_with_logits(logits, wanted, logits.new_tensor(LOSS_WEIGHTS))

    fit(network, examples, loss_of, schedule, checkpoint, job)
    network.save(folder / WEIGHTS_FILE)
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
