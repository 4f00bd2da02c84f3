"""The default NLI model through ONNX Runtime in int8. It imports neither torch nor transformers."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from engine.evidence.entailment import MAX_TOKENS
from engine.modules.backends.hardware import usable_cores
from engine.modules.backends.int8_cache import load_converted
from engine.modules.backends.interface import Checkpoint


class Int8Judge:
    """Each pair runs alone on a core: nothing is padded, and no score depends on its batch."""

    def __init__(self, name: str, threads: int | None = None) -> None:
        self.threads = threads or usable_cores()
        load_converted(Checkpoint(name), "engine.evidence.int8_conversion", self._load)

    def _load(self, folder: Path) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(
            folder / "model.onnx", options, providers=["CPUExecutionProvider"]
        )
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MAX_TOKENS)
        self.tokenizer.encode_special_tokens = True  # A [SEP] in someone's text is only text.

    def probabilities(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        longest_first = sorted(set(pairs), key=lambda pair: -len("".join(pair)))
        with ThreadPoolExecutor(self.threads) as cores:
            scores = dict(zip(longest_first, cores.map(self._score, longest_first), strict=True))
        return [scores[pair] for pair in pairs]

    def _score(self, pair: tuple[str, str]) -> float:
        if pair[0] == pair[1]:
            return 1.0
        [score] = self.session.run(None, {"tokens": np.array([self.tokenizer.encode(*pair).ids])})
        return float(score)
