"""Layers over flat tensors, which hold many sequences end to end with no padding."""

import torch
from torch import nn

from engine.summarizers.neural.vectors import word_vectors


def starts_of(lengths: torch.Tensor) -> torch.Tensor:
    return lengths.cumsum(0) - lengths


def owners(lengths: torch.Tensor) -> torch.Tensor:
    """Return the number of the sequence that each row belongs to."""
    return torch.repeat_interleave(lengths)


def sums(rows: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
    return rows.new_zeros(len(lengths), *rows.shape[1:]).index_add(0, owners(lengths), rows)


def run_lstm(
    lstm: nn.LSTM, rows: torch.Tensor, lengths: torch.Tensor, backward: bool = False
) -> torch.Tensor:
    """Return the output at each row. Sequences of similar lengths are padded into one batch.

    Packed sequences would be simpler, but on a CPU they miss the fused kernel.
    """
    outputs = rows.new_zeros(len(rows), lstm.hidden_size)
    starts, buckets = starts_of(lengths), lengths.clamp(min=12).log2().ceil()
    for bucket in buckets[lengths > 0].unique():
        members = (buckets == bucket) & (lengths > 0)
        size = lengths[members, None]
        steps = torch.arange(int(size.max()), device=rows.device)
        places = starts[members, None] + (size - 1 - steps if backward else steps)
        real = steps < size
        made, _ = lstm(nn.functional.embedding(places * real, rows))
        outputs = outputs.index_copy(0, places[real], made[real].to(rows.dtype))
    return outputs


class BiLstm(nn.Module):
    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.size = size
        self.ahead = nn.LSTM(inputs, size, batch_first=True)
        self.behind = nn.LSTM(inputs, size, batch_first=True)

    def forward(
        self, rows: torch.Tensor, lengths: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Return a vector for each row, and each sequence's last forward and backward states."""
        ahead = run_lstm(self.ahead, rows, lengths)
        behind = run_lstm(self.behind, rows, lengths, backward=True)
        starts = starts_of(lengths)
        ends = torch.cat([ahead[starts + lengths - 1], behind[starts]], 1)
        return torch.cat([ahead, behind], 1), ends


class WordProjection(nn.Module):
    """A learned projection of frozen vectors, which are no part of the saved weights."""

    def __init__(self, vectors: str, size: int) -> None:
        super().__init__()
        self.vectors = word_vectors(vectors)
        self.project = nn.Linear(self.vectors.table.shape[1], size)

    def forward(self, pieces: torch.Tensor) -> torch.Tensor:
        distinct, places = pieces.unique(return_inverse=True)
        projected = self.project(self.vectors.look_up(distinct))
        return nn.functional.embedding_bag(places, projected, mode="mean")


def decision(inputs: int, size: int) -> nn.Module:
    """p = tanh(W x + b), then the logits V p + c of dropping and of keeping."""
    return nn.Sequential(nn.Linear(inputs, size), nn.Tanh(), nn.Linear(size, 2))
