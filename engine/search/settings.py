"""Settings of SP-Search. The defaults are the paper's."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field

from engine.errors import SumprogError
from engine.validation import Settings

Metric = Literal["rouge1", "rouge2", "rougeL", "blend", "all"]


class SearchSettings(Settings):
    """How programs are searched for. `search_settings` gives a preset's."""

    top_k: int = Field(default=4, ge=1, le=50)
    queue_size: int = Field(default=20, ge=1, le=1000)
    max_height: int = Field(default=2, ge=0, le=5)
    candidates: int = Field(default=5, ge=1)
    metric: Metric = "rougeL"
    leaf_metric: Metric = "rouge1"
    leaves_for: Literal["summary", "sentence"] = "summary"
    ranking: Literal["score", "bound"] = "score"
    outputs_kept: int = Field(default=1, ge=1, le=10)
    roots_for: Literal["sentence", "summary"] = "sentence"
    reuse_sentences: bool = True
    min_gain: float = Field(default=0.0, ge=0)
    fusion_margin: float = Field(default=0.0, ge=0)
    without: tuple[str, ...] = ()
    programs: int = Field(default=1, ge=1, le=100)


_OURS = SearchSettings(
    candidates=50,
    metric="blend",
    leaf_metric="blend",
    leaves_for="sentence",
    ranking="bound",
    roots_for="summary",
    min_gain=1.0,
)
PRESETS = {
    "paper": SearchSettings(),
    "best": _OURS.model_copy(
        update={"queue_size": 8, "outputs_kept": 2, "metric": "all", "leaf_metric": "all"}
    ),
    "balanced": _OURS.model_copy(update={"top_k": 3, "queue_size": 3, "fusion_margin": 12.0}),
    "fast": _OURS.model_copy(update={"top_k": 3, "queue_size": 2, "fusion_margin": 18.0}),
}
PRESET_MODULES = {"paper": "paper", "best": "best", "balanced": "fast", "fast": "fast"}
DEFAULT_PRESET = "balanced"


def search_settings(preset: str = DEFAULT_PRESET, **changes: Any) -> SearchSettings:
    """Return a preset's settings, with any of them changed."""
    if preset not in PRESETS:
        raise SumprogError(f"There is no preset '{preset}'. Use one of: {', '.join(PRESETS)}.")
    return SearchSettings.checked(PRESETS[preset].model_dump() | changes, "Search settings")


def as_when_begun(asked: SearchSettings, stored: Mapping[str, Any]) -> SearchSettings:
    """Return what `asked` meant to the version that stored a run, so that its command resumes it.

    A run that records no fusion margin is from when no preset had one, and `fast` had a queue of 3.
    """
    fast = PRESETS["fast"]
    preset_margins = {preset.fusion_margin for preset in PRESETS.values()}
    if "fusion_margin" in stored or asked.fusion_margin not in preset_margins:
        return asked
    is_fast = (asked.fusion_margin, asked.queue_size) == (fast.fusion_margin, fast.queue_size)
    queue_size = 3 if is_fast and stored["queue_size"] == 3 else asked.queue_size
    return asked.model_copy(update={"fusion_margin": 0.0, "queue_size": queue_size})
