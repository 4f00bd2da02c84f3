from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Document:
    """A text that is already split into sentences. `reference` is empty if it has no summary."""

    id: str
    sentences: tuple[str, ...]
    reference: tuple[str, ...] = ()
