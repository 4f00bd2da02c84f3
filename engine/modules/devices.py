from typing import Any

import torch

from engine.errors import SumprogError


def choose_device(wanted: str) -> str:
    """Return the torch device for `auto`, `cpu`, `cuda` or `mps`."""
    present = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    if wanted == "auto":
        return next(name for name, found in present.items() if found)
    if not present.get(wanted):
        raise SumprogError(f"This machine has no {wanted} device. Use --device auto or cpu.")
    return wanted


def mixed_precision(device: str) -> Any:
    """Return a context that computes in bf16, if `device` has instructions for it."""
    if device == "cuda":
        return torch.autocast(device, torch.bfloat16, enabled=torch.cuda.is_bf16_supported(False))
    native = device == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.autocast("cpu", torch.bfloat16, enabled=native)
