"""A LoRA adapter as one fp16 safetensors file, so that its content hash names it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from peft import LoraConfig, get_peft_model, get_peft_model_state_dict, set_peft_model_state_dict
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from engine.errors import ModelError
from engine.files import replacing


def add_lora(model: Any, rank: int) -> Any:
    """Wrap every attention and feed-forward projection."""
    config = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear")
    return get_peft_model(model, config)


def save_adapter(
    model: Any, rank: int, path: Path, metadata: Mapping[str, str] | None = None
) -> None:
    weights = {name: w.half().cpu() for name, w in get_peft_model_state_dict(model).items()}
    with replacing(path) as partial:
        save_file(weights, partial, metadata={"rank": str(rank), **(metadata or {})})


def load_adapter(wrapped: Any, path: Path) -> None:
    try:
        unused = set_peft_model_state_dict(wrapped, load_file(path)).unexpected_keys
    except (SafetensorError, OSError, RuntimeError) as error:
        raise _misfit(path) from error
    if unused:
        raise _misfit(path)


def merge_adapter(model: Any, path: Path) -> Any:
    try:
        with safe_open(path, "pt") as file:
            wrapped = add_lora(model, int(file.metadata()["rank"]))
    except (SafetensorError, KeyError, TypeError) as error:
        raise _misfit(path) from error
    load_adapter(wrapped, path)
    return wrapped.merge_and_unload()


def _misfit(path: Path) -> ModelError:
    return ModelError(f"{path} is not an adapter that `sumprog train` made for this base model.")
