"""The systems that can summarize, and their settings. Pages import this, so it loads no model."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field

from engine.corpus.document import Document
from engine.errors import ModelError, SumprogError
from engine.files import digest_of
from engine.modules.backends.endpoint import Address, Endpoint, Temperature
from engine.modules.backends.hardware import Hardware
from engine.modules.interface import MemoryStepStore, StepStore
from engine.summarizers import loaders, oracles
from engine.summarizers.interface import CUT, FALLBACK, Summarizer
from engine.summarizers.llm import MAX_REPLY_TOKENS, Llm
from engine.summarizers.shipped import WEIGHTS_FILE, shipped_weights
from engine.validation import Settings

DEFAULT_HUB_MODEL = "facebook/bart-large-cnn"
DRAFTS, MAX_DRAFTS = 8, 16
_LLM_OPTIONS = ("endpoint", "model", "sentences", "temperature", "max_tokens")

NOTES = {
    CUT: "The document is longer than the model reads, so its end was left out.",
    FALLBACK: "No generated program was well-formed, so the summary is extractive.",
}


@dataclass(frozen=True, slots=True)
class System:
    """`options` are the settings that it takes. `weights` is a folder of the shipped weights.

    A system with no `weights` runs its `default_model`, if it has one. With `takes_seq2seq`, a
    transformers checkpoint may stand in for our own network.
    """

    label: str
    description: str
    load: Callable[[loaders.Setup], Summarizer]
    options: tuple[str, ...] = ()
    weights: str | None = None
    runs_modules: bool = False
    needs_reference: bool = False
    default_model: str | None = None
    takes_seq2seq: bool = False
    is_instant: bool = False


SYSTEMS = {
    "joint": System(
        "Joint generator",
        "Drafts programs over the whole document, and keeps their best sound trees. "
        "Its first use downloads about 2.6 GB of models.",
        loaders.generator,
        ("model", "drafts", "ranker"),
        "joint",
        runs_modules=True,
        takes_seq2seq=True,
    ),
    "extract-and-build": System(
        "Extract-and-Build generator",
        "Writes a program over the sentences that ExConSumm extracts.",
        loaders.generator,
        ("model", "extracts", "drafts", "ranker"),
        "extract-and-build",
        runs_modules=True,
        takes_seq2seq=True,
    ),
    "exconsumm-extractive": System(
        "ExConSumm, extractive",
        "Keeps whole sentences, and decides how many.",
        loaders.exconsumm,
        ("model",),
        "exconsumm-extractive",
    ),
    "exconsumm-compressive": System(
        "ExConSumm, compressive",
        "Keeps sentences, and deletes words from them.",
        loaders.exconsumm,
        ("model",),
        "exconsumm-compressive",
    ),
    "extract-then-compress": System(
        "Extract, then compress",
        "ExConSumm's sentences, without every span that a separate tagger would drop.",
        loaders.extract_then_compress,
        ("model", "extracts"),
        "tagger",
    ),
    "lead": System(
        "Lead",
        "The first sentences of the document.",
        loaders.lead,
        ("sentences",),
        is_instant=True,
    ),
    "random-sp": System(
        "Random program",
        "One to four trees that a search found, over random sentences.",
        loaders.random_programs,
        ("form", "extracts", "seed"),
        "joint",
        runs_modules=True,
    ),
    "hub": System(
        "Hub summarizer",
        f"A seq2seq summarizer with no program: {DEFAULT_HUB_MODEL}, a 1.6 GB download.",
        loaders.hub,
        ("model",),
        default_model=DEFAULT_HUB_MODEL,
    ),
    "oracle-extractive": System(
        "Extractive oracle",
        "The whole sentences that are closest to the reference.",
        partial(loaders.oracle, oracles.extractive_oracle),
        ("sentences",),
        needs_reference=True,
    ),
    "oracle-compressive": System(
        "Compressive oracle",
        "The sentences and deletions of spans that are closest to the reference.",
        loaders.compressive_oracle,
        ("model",),
        "tagger",
        needs_reference=True,
    ),
    "oracle-bow": System(
        "Bag-of-words oracle",
        "The extractive oracle, without the words that the reference lacks.",
        partial(loaders.oracle, oracles.bag_of_words_oracle),
        ("sentences",),
        needs_reference=True,
    ),
}
# Pages and the demo offer only `SYSTEMS`, since neither may name an endpoint.
LLM_SYSTEMS = {
    "llm": System(
        "LLM",
        "A model behind an endpoint writes a summary with no program.",
        loaders.llm_summaries,
        _LLM_OPTIONS,
    ),
    "llm-program": System(
        "LLM program",
        "A model behind an endpoint writes a program over the whole document.",
        loaders.llm_programs,
        _LLM_OPTIONS,
        runs_modules=True,
    ),
}
ALL_SYSTEMS = SYSTEMS | LLM_SYSTEMS


class SummarizerSettings(Settings):
    """`model` replaces the shipped weights, and `extracts` names a run to replace ExConSumm.

    With an `endpoint`, `model` is the name that the server there knows.
    """

    system: str
    model: str | None = None
    extracts: str | None = None
    drafts: int | None = Field(default=None, ge=1, le=MAX_DRAFTS)
    ranker: str | None = None
    sentences: int = Field(default=3, ge=1)
    form: Literal["joint", "extract-and-build"] = "joint"
    seed: int = 0
    endpoint: Address | None = None
    temperature: Temperature = 0.0
    max_tokens: int = Field(default=MAX_REPLY_TOKENS, ge=8)

    @property
    def uses_extracts(self) -> bool:
        options = ALL_SYSTEMS[self.system].options
        return "extracts" in options and ("form" not in options or self.form == "extract-and-build")

    @property
    def draft_count(self) -> int:
        """The shipped ranker suits the shipped `joint`, and may not suit another's documents."""
        is_ranked = self.ranker or (self.system == "joint" and self.model is None)
        return self.drafts or (DRAFTS if is_ranked else 1)

    @property
    def ranker_path(self) -> Path:
        return Path(self.ranker) / WEIGHTS_FILE if self.ranker else shipped_weights("ranker")

    @property
    def weights_path(self) -> Path:
        if self.model is None:
            return shipped_weights(ALL_SYSTEMS[self.system].weights or "")
        return Path(self.model) / WEIGHTS_FILE

    @property
    def is_seq2seq(self) -> bool:
        """Whether the model is a transformers checkpoint, rather than one of our networks."""
        system = ALL_SYSTEMS[self.system]
        if not system.takes_seq2seq or self.model is None:
            return system.default_model is not None
        return not Path(self.model).is_dir() or (Path(self.model) / "config.json").exists()

    def record(self) -> dict[str, Any]:
        """Return what a run keeps: the system's own options, and a hash of each of its networks."""
        system = ALL_SYSTEMS[self.system]
        kept = self.model_dump(include=set(system.options) - {"drafts"}, exclude_none=True)
        if system.default_model:
            kept["model"] = self.model or system.default_model
        if system.weights and not self.is_seq2seq:
            kept["weights"] = _digest(self.weights_path)
        if self.uses_extracts and self.extracts is None:
            kept["extractor"] = _digest(shipped_weights("exconsumm-extractive"))
        if self.draft_count > 1:
            kept |= {
                "drafts": self.draft_count,
                "ranker_weights": _digest(self.ranker_path, "ranker"),
            }
        return kept

    def as_when_begun(self, stored: Mapping[str, Any]) -> Self:
        """A run that was begun before there were drafts resumes, by the same command, with none."""
        if "drafts" in stored or self.drafts or self.ranker:
            return self
        return self.model_copy(update={"drafts": 1})


def summarizer_settings(system: str, **options: Any) -> SummarizerSettings:
    """Return a system's settings. An option that the system would ignore is refused."""
    if system not in ALL_SYSTEMS:
        known = ", ".join(ALL_SYSTEMS)
        raise SumprogError(f"There is no system '{system}'. Use one of: {known}.")
    given = {name: value for name, value in options.items() if value is not None}
    for name in given.keys() - ALL_SYSTEMS[system].options:
        takers = ", ".join(owner for owner, other in ALL_SYSTEMS.items() if name in other.options)
        others = f"These do: {takers}." if takers else "No system does."
        flag = name.replace("_", "-")
        raise SumprogError(f"The system '{system}' takes no --{flag}. {others}")
    if system in LLM_SYSTEMS and not (given.get("endpoint") and given.get("model")):
        raise SumprogError(f"The system '{system}' needs --endpoint URL and --model NAME.")
    if "extracts" in given and "form" in ALL_SYSTEMS[system].options:
        given.setdefault("form", "extract-and-build")
    for name in ("model", "ranker"):
        if system in SYSTEMS and name in given and Path(given[name]).is_dir():
            given[name] = str(Path(given[name]).resolve())
    settings = SummarizerSettings.checked({"system": system, **given}, "Summarizer settings")
    if settings.extracts and not settings.uses_extracts:
        raise SumprogError("--form joint draws from the whole document, so it takes no --extracts.")
    if settings.ranker and settings.drafts == 1:
        raise SumprogError("A --ranker chooses among drafts, so it needs --drafts 2 or more.")
    if ALL_SYSTEMS[system].needs_reference and settings.sentences > 10:
        raise SumprogError("An oracle chooses among 10 sentences, so --sentences is at most 10.")
    return settings


def load_summarizer(
    settings: SummarizerSettings,
    arities: Mapping[str, int],
    hardware: Hardware | None = None,
    extractor: loaders.Extractor | None = None,
    store: StepStore | None = None,
) -> Summarizer:
    """`extractor` stands in for ExConSumm. Only an oracle is ever given the reference.

    `store` keeps the programs that an LLM has written.
    """
    system, hardware = ALL_SYSTEMS[settings.system], hardware or Hardware()

    def llm() -> Llm:
        if not (settings.endpoint and settings.model):
            raise ModelError("An LLM needs an endpoint and a model's name.")
        endpoint = Endpoint(settings.endpoint, settings.model)
        return Llm(endpoint, settings.temperature, settings.max_tokens)

    setup = loaders.Setup(
        system=settings.system,
        model=settings.model or system.default_model or "",
        weights=settings.weights_path,
        is_seq2seq=settings.is_seq2seq,
        drafts=settings.draft_count,
        ranker=settings.ranker_path,
        sentences=settings.sentences,
        seed=settings.seed,
        arities=arities,
        hardware=hardware,
        eligible=loaders.extracts(hardware, extractor) if settings.uses_extracts else loaders.whole,
        llm=llm,
        store=MemoryStepStore() if store is None else store,
    )
    summarizer = system.load(setup)
    if system.needs_reference:
        return summarizer
    return lambda document: summarizer(Document(document.id, document.sentences))


def _digest(path: Path, option: str = "model") -> str:
    if not path.is_file():
        raise ModelError(
            f"{path} does not exist. Give --{option} a folder that `sumprog train` wrote."
        )
    return digest_of(path)[:16]
