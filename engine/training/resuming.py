"""Checkpoints from which only the same training resumes."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch

from engine.errors import SumprogError
from engine.files import replacing


def job_digest(parts: Iterable[Any]) -> str:
    """Return a name for a training's data and settings, so that only the same one resumes."""
    digest = hashlib.sha256()
    for part in parts:
        digest.update(json.dumps(part, default=repr).encode())
    return digest.hexdigest()


def read_checkpoint(path: Path, job: str) -> dict[str, Any]:
    if not path.exists():
        return {}
    checkpoint: dict[str, Any] = torch.load(path, map_location="cpu", weights_only=True)
    if checkpoint["job"] != job:
        raise SumprogError(
            f"{path.parent} holds a training with other data or settings. "
            "Repeat that command to resume it, or choose another output folder."
        )
    return checkpoint


def write_checkpoint(path: Path, job: str, **state: object) -> None:
    with replacing(path) as partial:
        torch.save(state | {"job": job}, partial)
