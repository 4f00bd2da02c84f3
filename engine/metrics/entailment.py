"""Whether a text follows from another, by a natural language inference model."""

from collections.abc import Sequence

import torch
from transformers import AutoModelForSequenceClassification

from engine.batching import batches_of
from engine.errors import ModelError
from engine.modules.checkpoints import load_pretrained
from engine.modules.devices import choose_device

DEFAULT_MODEL = "facebook/bart-large-mnli"
PAIRS_PER_BATCH = 8


class EntailmentModel:
    def __init__(self, name: str = DEFAULT_MODEL, device: str = "auto") -> None:
        model, self.tokenizer = load_pretrained(AutoModelForSequenceClassification, name)
        self.model = model.to(choose_device(device)).eval()
        labels = {label.lower(): index for index, label in model.config.id2label.items()}
        if "entailment" not in labels:
            raise ModelError(f"{name} is not an NLI model: it has no 'entailment' label.")
        self.entailment = labels["entailment"]

    def probabilities(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """Return the probability of entailment for each (premise, hypothesis)."""
        scores: dict[tuple[str, str], float] = {}
        by_length = sorted(set(pairs), key=lambda pair: (len(pair[0] + pair[1]), pair))
        for batch in batches_of(by_length, PAIRS_PER_BATCH):
            premises, hypotheses = map(list, zip(*batch, strict=True))
            tensors = self.tokenizer(
                premises, hypotheses, padding=True, split_special_tokens=True, return_tensors="pt"
            )
            with torch.inference_mode():
                logits = self.model(**tensors.to(self.model.device)).logits
            scores.update(zip(batch, logits.softmax(-1)[:, self.entailment].tolist(), strict=True))
        return [scores[pair] for pair in pairs]
