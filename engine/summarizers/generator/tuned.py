"""The paper's generator as `sumprog train` makes it: a LoRA that writes under the grammar."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import torch
from pydantic import Field

from engine.modules.backends.hardware import Hardware
from engine.modules.backends.interface import Checkpoint
from engine.modules.backends.torch_backend import TorchBackend
from engine.program.notation import parse_program
from engine.summarizers.generator.layout import ProgramLimits
from engine.summarizers.generator.seq2seq import INPUT_TOKENS, tagged
from engine.summarizers.generator.spelling import OPEN_TREE, Speller
from engine.summarizers.interface import CUT, Summary
from engine.summarizers.prompts import fitted


class TunedLayout(ProgramLimits):
    """`base_digest` is set when the base model is a folder."""

    base: str
    base_digest: str | None = None
    input_tokens: int = Field(default=INPUT_TOKENS, ge=16)


class TunedGenerator:
    """It always runs in torch, because CTranslate2 cannot be told which tokens are allowed."""

    def __init__(self, layout: TunedLayout, backend: TorchBackend) -> None:
        self.layout, self.backend = layout, backend
        # Its targets were tokenized so, which gives BART's an <s> to begin with and T5's nothing.
        labels = backend.tokenizer(text_target=f" {OPEN_TREE}")["input_ids"]
        self.opening = labels[: labels.index(self._tokens(f" {OPEN_TREE}")[0])]

    @classmethod
    def load(cls, path: Path, saved_layout: str, hardware: Hardware) -> Self:
        layout = TunedLayout.checked(json.loads(saved_layout), str(path))
        checkpoint = Checkpoint(layout.base, layout.base_digest, path)
        return cls(layout, TorchBackend(checkpoint, hardware.resolved().device, hardware.threads))

    def write(self, sentences: Sequence[str], eligible: Sequence[int]) -> Summary:
        """Take the likeliest token that the grammar allows, until the program ends."""
        model, tokenizer, layout = self.backend.model, self.backend.tokenizer, self.layout
        prompt, count = fitted("", tagged(sentences, eligible), self.backend, layout.input_tokens)
        speller = Speller(layout, eligible[:count], self._tokens, model.config.eos_token_id)
        start = [model.config.decoder_start_token_id, *self.opening]

        def only_the_likeliest(rows: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            chances = scores[0].double().softmax(0).cpu()
            token = speller.likeliest(rows[0, len(start) :].tolist(), lambda at: float(chances[at]))
            kept = torch.full_like(scores, -torch.inf)
            kept[0, token] = 0
            return kept

        [written] = model.generate(
            **tokenizer(prompt, return_tensors="pt").to(model.device),
            decoder_input_ids=torch.tensor([start], device=model.device),
            logits_processor=[only_the_likeliest],
            max_new_tokens=speller.most_tokens,
        ).tolist()
        program = parse_program(speller.text(written[len(start) :]), layout.arities)
        return Summary((), program, (CUT,) * (count < len(eligible)))

    def _tokens(self, text: str) -> list[int]:
        return list(self.backend.tokenizer.encode(text, add_special_tokens=False))
