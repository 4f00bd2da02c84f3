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
