"""The interface between seq2seq modules and the libraries that run them."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple, Protocol

from engine.errors import SumprogError

SAMPLING_TOP_K = 50


class Checkpoint(NamedTuple):
    """A model by hub name or folder, and the adapter to merge into it, with their hashes."""

    model: str
    model_digest: str | None = None
    adapter: Path | None = None
    adapter_digest: str | None = None


class Generation(NamedTuple):
    text: str
    finished: bool


class Decoding(NamedTuple):
    """Every option is ours to set. `outputs` are beams or, given a `seed`, samples."""

    outputs: int
    max_tokens: int
    min_tokens: int = 0
    no_repeat_ngram: int = 0
    length_penalty: float = 1.0
    seed: int | None = None
    shortlist: bool = False


class Backend(Protocol):
    def count_tokens(self, prompt: str) -> int: ...

    def generate(self, prompts: Sequence[str], decoding: Decoding) -> list[list[Generation]]:
        """Return each prompt's outputs, the likeliest first."""


@dataclass(frozen=True, slots=True)
class Hardware:
    """Where models run. With no back end named, the CPU uses CTranslate2 and a GPU uses torch."""

    backend: str | None = None
    device: str = "auto"
    threads: int | None = None

    def resolved(self) -> "Hardware":
        if self.backend not in (None, "ctranslate2", "torch"):
            raise SumprogError(f"Unknown back end '{self.backend}'. Use ctranslate2 or torch.")
        if self.backend == "ctranslate2" and self.device not in ("auto", "cpu"):
            raise SumprogError("The ctranslate2 back end runs on the CPU. Use --backend torch.")
        device = self.device
        if device == "auto" and (self.backend == "ctranslate2" or _torch_is_cpu_build()):
            device = "cpu"
        if device != "cpu":
            from engine.modules.devices import choose_device

            device = choose_device(device)
        backend = self.backend or ("ctranslate2" if device == "cpu" else "torch")
        return Hardware(backend, device, self.threads)


def load_backend(checkpoint: Checkpoint, hardware: Hardware) -> Backend:
    # Imported here, because each library takes seconds to load and a process needs only one.
    hardware = hardware.resolved()
    if hardware.backend == "torch":
        from engine.modules.torch_backend import TorchBackend

        return TorchBackend(checkpoint, hardware.device, hardware.threads)
    from engine.modules.ctranslate2_backend import CTranslate2Backend

    return CTranslate2Backend(checkpoint, hardware.threads)


def _torch_is_cpu_build() -> bool:
    return version("torch").endswith("+cpu")
