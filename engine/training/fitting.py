"""The resumable training loop of the small networks."""

import math
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import torch
from pydantic import Field
from torch import nn
from tqdm import tqdm

from engine.batching import batches_of
from engine.training.resuming import read_checkpoint, write_checkpoint
from engine.validation import Settings

BATCHES_PER_CHECKPOINT = 100

Example = TypeVar("Example")


class Schedule(Settings):
    epochs: int = Field(ge=0)
    batch_size: int = Field(default=16, ge=1)
    learning_rate: float = Field(default=3e-3, gt=0)
    seed: int = 0


def fit(
    network: nn.Module,
    examples: Sequence[Example],
    loss_of: Callable[[list[Example]], torch.Tensor],
    schedule: Schedule,
    checkpoint_path: Path,
    job: str,
) -> None:
    """Train with AdamW. A training that was stopped ends with the weights of one that was not."""
    torch.set_flush_denormal(True)
    trained = [weight for weight in network.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(trained, weight_decay=0.05)
    done = 0
    if checkpoint := read_checkpoint(checkpoint_path, job):
        network.load_state_dict(checkpoint["weights"])
        optimizer.load_state_dict(checkpoint["optimizer"])
        done = checkpoint["done"]
    rng = random.Random(schedule.seed)
    batches = [
        batch
        for _ in range(schedule.epochs)
        for batch in batches_of(rng.sample(examples, len(examples)), schedule.batch_size)
    ]
    network.train()
    progress = tqdm(batches[done:], "Training", total=len(batches), initial=done, unit="batch")
    for batch in progress:
        torch.manual_seed(schedule.seed * len(batches) + done)
        optimizer.param_groups[0]["lr"] = schedule.learning_rate * rate_factor(done, len(batches))
        loss = loss_of(batch)
        loss.backward()
        nn.utils.clip_grad_norm_(trained, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        done += 1
        progress.set_postfix(loss=f"{loss.item():.2f}", refresh=False)
        if done % BATCHES_PER_CHECKPOINT == 0 or done == len(batches):
            state = {"weights": network.state_dict(), "optimizer": optimizer.state_dict()}
            write_checkpoint(checkpoint_path, job, done=done, **state)
    network.eval()


def rate_factor(step: int, total: int) -> float:
    warmup = math.ceil(total * 0.04)
    return min((step + 1) / warmup, (total - step) / max(total - warmup, 1))
