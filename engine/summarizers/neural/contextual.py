"""Frozen word vectors in context, from the encoder of a pretrained seq2seq summarizer."""

from collections.abc import Sequence
from functools import cache

import torch
from transformers import AutoModel

from engine.errors import ModelError
from engine.modules.backends.checkpoints import load_pretrained, max_positions_of
from engine.modules.backends.devices import inference_dtype
from engine.summarizers.deletion import token_starts

MAX_INPUT_TOKENS = 1024


class ContextualVectors:
    def __init__(self, model: str, device: str) -> None:
        whole, self.tokenizer = load_pretrained(AutoModel, model)
        if not whole.config.is_encoder_decoder:
            raise ModelError(f"A ranker needs a seq2seq model's encoder, and {model} is not one.")
        self.device, self.width = device, int(whole.config.hidden_size)
        self.limit = min(max_positions_of(whole) or MAX_INPUT_TOKENS, MAX_INPUT_TOKENS)
        dtype = inference_dtype(whole.config.model_type, device)
        self.encoder = whole.get_encoder().to(device, dtype)

    def of_sentences(self, sentences: Sequence[str]) -> list[torch.Tensor]:
        """Return a row for each token of as many sentences as fit, and of the first if none does.

        A token has the state of its first piece, or zeros if the encoder did not reach it.
        """
        pieces = self.tokenizer(
            " ".join(sentences), truncation=True, max_length=self.limit, return_tensors="pt"
        )
        with torch.no_grad():
            [states] = self.encoder(pieces.input_ids.to(self.device)).last_hidden_state
        padded = torch.cat([states, states.new_zeros(1, self.width)]).half().cpu()
        reached = max(end for _, end in pieces.encodings[0].offsets)
        found: list[torch.Tensor] = []
        offset = 0
        for sentence in sentences:
            starts = [offset + start for start in token_starts(sentence) or [0]]
            if found and starts[-1] >= reached:
                break
            places = map(pieces.char_to_token, starts)
            found.append(padded[[-1 if place is None else place for place in places]])
            offset += len(sentence) + 1
        return found


@cache
def contextual_vectors(model: str, device: str) -> ContextualVectors:
    return ContextualVectors(model, device)
