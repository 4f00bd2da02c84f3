"""Resumable LoRA training of a seq2seq model on (prompt, target) texts."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from peft import get_peft_model_state_dict, set_peft_model_state_dict
from peft.tuners.lora import LoraLayer
from tqdm import tqdm

from engine.modules.backends.adapter import add_lora, load_adapter, save_adapter
from engine.modules.backends.checkpoints import load_seq2seq
from engine.modules.backends.devices import choose_device, has_bf16, mixed_precision
from engine.training.fitting import rate_factor
from engine.training.resuming import job_digest, read_checkpoint, write_checkpoint

Example = tuple[str, str]


@dataclass(frozen=True, slots=True)
class LoraSettings:
    base: str = "facebook/bart-base"
    rank: int = 16
    learning_rate: float = 7e-4
    batch_size: int = 16
    epochs: int = 1
    seed: int = 0
    start_from: Path | None = None


def train_lora(
    examples: Sequence[Example],
    settings: LoraSettings,
    adapter_path: Path,
    device: str = "auto",
    checkpoint_every: int = 20,
    metadata: Mapping[str, str] | None = None,
) -> None:
    """Train an adapter and write it to `adapter_path`, carrying on from a checkpoint beside it."""
    checkpoint_path = adapter_path.with_name("checkpoint.pt")
    job = job_digest([asdict(settings), *examples])
    checkpoint = read_checkpoint(checkpoint_path, job)
    device = choose_device(device)
    torch.manual_seed(settings.seed)
    torch.set_flush_denormal(True)  # Tiny gradients can otherwise halve a CPU's speed.
    base, tokenizer = load_seq2seq(settings.base)
    # Evaluation mode turns dropout off, which a short training does better and faster without.
    model = add_lora(base, settings.rank).to(device).eval()
    if settings.start_from:
        load_adapter(model, settings.start_from)
    if has_bf16(device):
        _freeze_in_bf16(model)
    trained = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(trained, lr=settings.learning_rate, weight_decay=0.0)
    done = 0
    if checkpoint:
        set_peft_model_state_dict(model, checkpoint["adapter"])
        optimizer.load_state_dict(checkpoint["optimizer"])
        done = checkpoint["done"]

    batches = _batches(examples, settings, tokenizer)
    progress = tqdm(batches[done:], "Training", total=len(batches), initial=done, unit="batch")
    for batch in progress:
        optimizer.param_groups[0]["lr"] = settings.learning_rate * rate_factor(done, len(batches))
        with mixed_precision(device):
            loss = model(**_tensors(batch, tokenizer).to(device), use_cache=False).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        done += 1
        progress.set_postfix(loss=f"{loss.item():.2f}", refresh=False)
        if done % checkpoint_every == 0 or done == len(batches):
            state = {"adapter": get_peft_model_state_dict(model), "done": done}
            write_checkpoint(checkpoint_path, job, optimizer=optimizer.state_dict(), **state)
    save_adapter(model, settings.rank, adapter_path, metadata)


def _freeze_in_bf16(model: Any) -> None:
    """Cast the frozen layers once. Autocast would cast them again for every batch."""
    for layer in model.modules():
        if isinstance(layer, LoraLayer):
            layer.base_layer.to(torch.bfloat16)
            layer.cast_input_dtype_enabled = False
    head = model.get_output_embeddings()
    head.weight = torch.nn.Parameter(head.weight.detach().bfloat16(), requires_grad=False)


def _batches(
    examples: Sequence[Example], settings: LoraSettings, tokenizer: Any
) -> list[list[Example]]:
    """Return batches of similar lengths, so that little time goes on padding, in random order."""
    prompts, targets = (
        tokenizer(list(texts))["input_ids"] for texts in zip(*examples, strict=True)
    )
    rng = random.Random(settings.seed)
    batches: list[list[Example]] = []
    for _ in range(settings.epochs):
        order = rng.sample(range(len(examples)), len(examples))
        order.sort(key=lambda i: (len(prompts[i]) // 5, len(targets[i])))
        size = settings.batch_size
        epoch = [[examples[i] for i in order[at : at + size]] for at in range(0, len(order), size)]
        batches += rng.sample(epoch, len(epoch))
    return batches


def _tensors(batch: Sequence[Example], tokenizer: Any) -> Any:
    prompts, targets = map(list, zip(*batch, strict=True))
    tensors = tokenizer(prompts, text_target=targets, padding=True, return_tensors="pt")
    tensors["labels"][tensors["labels"] == tokenizer.pad_token_id] = -100
    return tensors
