"""Settings of SP-Search. The defaults are the paper's."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field

from engine.errors import SumprogError
from engine.validation import Settings

Metric = Literal["rouge1", "rouge2", "rougeL", "blend", "all"]
LeavesFor = Literal["summary", "sentence", "sources"]


class SearchSettings(Settings):
    """How programs are searched for. `search_settings` gives a preset's."""

    top_k: int = Field(default=4, ge=1, le=50)
    queue_size: int = Field(default=20, ge=1, le=1000)
    max_height: int = Field(default=2, ge=0, le=5)
    candidates: int = Field(default=5, ge=1)
    metric: Metric = "rougeL"
    leaf_metric: Metric = "rouge1"
    leaves_for: LeavesFor = "summary"
    source_probability: float = Field(default=0.4, ge=0, le=1)
    ranking: Literal["score", "bound"] = "score"
    outputs_kept: int = Field(default=1, ge=1, le=10)
    roots_for: Literal["sentence", "summary"] = "sentence"
    reuse_sentences: bool = True
    min_gain: float = Field(default=0.0, ge=0)
    fusion_margin: float = Field(default=0.0, ge=0)
    fusion_reward: float = Field(default=0.0, ge=0)
    doubt_cost: float = Field(default=0.0, ge=0)
    check_steps: bool = False
    without: tuple[str, ...] = ()
    programs: int = Field(default=1, ge=1, le=100)


_OURS = SearchSettings(
    candidates=50,
    metric="blend",
    leaf_metric="blend",
    leaves_for="sources",
    ranking="bound",
    source_probability=0.4,
    doubt_cost=40.0,
    fusion_reward=10.0,
    check_steps=True,
    min_gain=1.0,
)
PRESETS = {
    "paper": SearchSettings(),
    "best": _OURS.model_copy(
        update={"queue_size": 8, "outputs_kept": 2, "metric": "all", "leaf_metric": "all"}
        | {"source_probability": 0.05, "doubt_cost": 0.0}
        | {"fusion_margin": 8.0, "fusion_reward": 0.0}
    ),
    "balanced": _OURS.model_copy(update={"top_k": 3, "queue_size": 3, "fusion_margin": 12.0}),
    "fast": _OURS.model_copy(update={"top_k": 3, "queue_size": 2, "fusion_margin": 18.0}),
}
PRESET_MODULES = {"paper": "paper", "best": "best", "balanced": "fast", "fast": "fast"}
DEFAULT_PRESET = "balanced"

# What the presets have been. Runs begun with them still resume.
_PRESETS_BEFORE_DOUBT_COST: list[tuple[str, Mapping[str, object]]] = [
    ("best", {"fusion_margin": 0.0}),
    ("balanced", {"source_probability": 0.2, "doubt_cost": 0.0}),
    ("fast", {"source_probability": 0.2, "doubt_cost": 0.0}),
]
_BEFORE_CHECK_STEPS = {
    "leaves_for": "sentence",
    "source_probability": 0.4,
    "roots_for": "summary",
    "check_steps": False,
    "fusion_margin": 0.0,
    "fusion_reward": 0.0,
    "doubt_cost": 0.0,
    "outputs_kept": 1,
    "top_k": 3,
}
_PRESETS_BEFORE_CHECK_STEPS: list[tuple[str, dict[str, float]]] = [
    ("best", {"top_k": 4, "queue_size": 8, "outputs_kept": 2}),
    ("balanced", {"queue_size": 3, "fusion_margin": 12.0}),
    ("fast", {"queue_size": 2, "fusion_margin": 18.0}),
    ("balanced", {"queue_size": 3}),
    ("fast", {"queue_size": 3}),
]


def search_settings(preset: str = DEFAULT_PRESET, **changes: Any) -> SearchSettings:
    """Return a preset's settings, with any of them changed."""
    if preset not in PRESETS:
        raise SumprogError(f"There is no preset '{preset}'. Use one of: {', '.join(PRESETS)}.")
    return SearchSettings.checked(PRESETS[preset].model_dump() | changes, "Search settings")


def as_when_begun(asked: SearchSettings, stored: Mapping[str, Any]) -> SearchSettings:
    """Return what `asked` meant to the version that stored a run, so that the run resumes."""
    began = SearchSettings.model_validate(
        {name: value for name, value in stored.items() if name in SearchSettings.model_fields}
    )
    for preset, then in _earlier_presets(stored):
        now = PRESETS[preset]
        unasked = {
            name: value
            for name, value in then.items()
            if (getattr(asked, name), getattr(began, name)) == (getattr(now, name), value)
        }
        if asked.model_copy(update=unasked) == began:
            return began
    return asked


def _earlier_presets(stored: Mapping[str, Any]) -> list[tuple[str, Mapping[str, object]]]:
    """A run stores every setting that its version had, which tells the version."""
    if "check_steps" not in stored:
        return [(name, _BEFORE_CHECK_STEPS | own) for name, own in _PRESETS_BEFORE_CHECK_STEPS]
    return [] if "doubt_cost" in stored else _PRESETS_BEFORE_DOUBT_COST
