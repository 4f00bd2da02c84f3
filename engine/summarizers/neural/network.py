"""A network that is saved with its own settings, as one safetensors file."""

import json
from pathlib import Path
from typing import Any, ClassVar, Self

import torch
from safetensors.torch import load_file, save_file
from torch import nn

from engine.errors import ModelError
from engine.files import replacing
from engine.summarizers.shipped import saved_layouts
from engine.validation import Settings


class Network(nn.Module):
    KIND: ClassVar[str]
    LAYOUT: ClassVar[type[Settings]]

    def __init__(self, layout: Any) -> None:
        super().__init__()
        self.layout = layout

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def save(self, path: Path) -> None:
        weights = {
            name: tensor.half().cpu().contiguous() for name, tensor in self.state_dict().items()
        }
        with replacing(path) as partial:
            save_file(weights, partial, {self.KIND: self.layout.model_dump_json()})

    @classmethod
    def load(cls, path: Path, device: str = "cpu") -> Self:
        if (layout := saved_layouts(path).get(cls.KIND)) is None:
            raise ModelError(f"{path} was not written by `sumprog train {cls.KIND}`.")
        network = cls(cls.LAYOUT.checked(json.loads(layout), str(path)))
        network.load_state_dict(load_file(path))
        network.to(device).eval()
        return network
