"""Where the shipped networks are, the word vectors that they read, and what a file holds."""

from pathlib import Path

from safetensors import SafetensorError, safe_open

from engine.errors import ModelError

WEIGHTS = Path(__file__).parents[1] / "weights"
WEIGHTS_FILE = "model.safetensors"
DEFAULT_VECTORS = "sentence-transformers/all-MiniLM-L6-v2"


def shipped_weights(name: str) -> Path:
    return WEIGHTS / name / WEIGHTS_FILE


def saved_layouts(path: Path) -> dict[str, str]:
    """Return the layout that was saved with some weights, as JSON under the kind of network."""
    try:
        with safe_open(path, "numpy") as file:
            return dict(file.metadata() or {})
    except (OSError, SafetensorError) as error:
        raise ModelError(f"Cannot read the weights in {path}: {error}") from None
