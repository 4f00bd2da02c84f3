"""Generation through CTranslate2 in int8, on the CPU. It imports neither torch nor transformers."""

import json
import math
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import ctranslate2
from tokenizers import Tokenizer

from engine.errors import ModelError
from engine.modules.backends.hardware import usable_cores
from engine.modules.backends.int8_cache import load_converted
from engine.modules.backends.interface import (
    SAMPLING_TOP_K,
    Checkpoint,
    Decoding,
    Generation,
    within_positions,
)

# Input tokens times beams, in an average batch. Memory grows with both.
TOKENS_PER_BATCH = 3600
MAX_REPLICAS = 4
# T5 writes "late ." and "it 's", and its tokenizer's own settings say to close those gaps.
_GAP = re.compile(r" (?=[.?!,]|n't|'(?:m|s|ve|re))")
# A conversion holds these already, and CTranslate2's beam search always stops early.
_SETTLED = {
    "bos_token_id", "decoder_start_token_id", "early_stopping", "eos_token_id", "pad_token_id",
}  # fmt: skip


class CTranslate2Backend:
    def __init__(self, checkpoint: Checkpoint, threads: int | None = None) -> None:
        load = partial(self._load, threads=threads or usable_cores())
        load_converted(checkpoint, "engine.modules.backends.conversion", load)

    def _load(self, folder: Path, threads: int) -> None:
        # Replicas that share the weights keep cores busier than threads inside one small product.
        replicas = min(threads, MAX_REPLICAS)
        self.translator = ctranslate2.Translator(
            str(folder),
            compute_type="int8",
            inter_threads=replicas,
            intra_threads=threads // replicas,
        )
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        config = json.loads((folder / "config.json").read_bytes())
        self.end_token = config["eos_token"]
        self.closes_gaps = config.get("closes_gaps", False)
        self.max_positions: int | None = config.get("max_positions")

    def count_tokens(self, prompt: str) -> int:
        return len(self.tokenizer.encode(prompt))

    def generate(self, prompts: Sequence[str], decoding: Decoding) -> list[list[Generation]]:
        decoding = within_positions(decoding, self.max_positions)
        sampling = decoding.seed is not None
        if sampling:
            ctranslate2.set_random_seed(decoding.seed)
        inputs = [self.tokenizer.encode(prompt).tokens for prompt in prompts]
        options = {
            "max_batch_size": _batch_size(inputs, decoding.outputs),
            "beam_size": 1 if sampling else decoding.outputs,
            "sampling_topk": SAMPLING_TOP_K if sampling else 1,
            "num_hypotheses": decoding.outputs,
            "length_penalty": decoding.length_penalty,
            "no_repeat_ngram_size": decoding.no_repeat_ngram,
            "min_decoding_length": decoding.min_tokens,
            "max_input_length": 0,
            "max_decoding_length": decoding.max_tokens,
            "return_end_token": True,
            "use_vmap": decoding.shortlist,
        }
        options |= self._other_options(decoding, len(inputs))
        results = self.translator.translate_batch(inputs, **options)
        closes = self.closes_gaps and decoding.others is not None
        return [
            [self._decode(tokens, closes) for tokens in result.hypotheses] for result in results
        ]

    def _other_options(self, decoding: Decoding, count: int) -> dict[str, Any]:
        """Put a checkpoint's own settings in CTranslate2's terms, and refuse any that it lacks."""
        token, options = self.tokenizer.id_to_token, dict[str, Any]()
        for name, value in (decoding.others or {}).items():
            match name:
                case "forced_bos_token_id":
                    options["target_prefix"] = [[token(value)]] * count
                case "forced_eos_token_id":  # It takes the last position.
                    options["max_decoding_length"] = longest = max(decoding.max_tokens - 1, 1)
                    options["min_decoding_length"] = min(decoding.min_tokens, longest)
                case "repetition_penalty":
                    options[name] = value
                case "bad_words_ids" | "suppress_tokens":
                    banned = value if name == "bad_words_ids" else [[id_] for id_ in value]
                    sequences = options.setdefault("suppress_sequences", [])
                    sequences += [list(map(token, ids)) for ids in banned]
                case "top_k" | "top_p" | "temperature":
                    if decoding.seed is not None:
                        options["sampling_" + name.replace("_", "")] = value
                case _ if name not in _SETTLED:
                    raise ModelError(
                        f"CTranslate2 cannot follow this model's setting {name}. "
                        "Use --backend torch."
                    )
        return options

    def _decode(self, tokens: list[str], closes_gaps: bool) -> Generation:
        ids = [self.tokenizer.token_to_id(token) for token in tokens]
        text = self.tokenizer.decode([token for token in ids if token is not None])
        text = _GAP.sub("", text) if closes_gaps else text
        return Generation(text, finished=tokens[-1:] == [self.end_token])


def _batch_size(inputs: Sequence[Sequence[str]], outputs: int) -> int:
    """Return a size that makes an even number of equal batches, so that two cores stay busy.

    It ignores the number of cores, because an output can depend on what else is in its batch.
    """
    tokens = sum(map(len, inputs)) * outputs
    pairs_of_batches = max(math.ceil(tokens / (2 * TOKENS_PER_BATCH)), 1)
    return math.ceil(len(inputs) / (2 * pairs_of_batches))
