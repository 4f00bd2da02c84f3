"""Module sets: the modules, their weights, their decoding settings and their guards."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from engine.errors import ModelError, SumprogError
from engine.files import cache_folder, digest_of, explaining_failure, folder_digest, replacing
from engine.modules.backends.endpoint import Address, Temperature
from engine.modules.guards import GUARDS
from engine.program.notation import MODULE_NAME
from engine.validation import Settings, read_toml

SHIPPED_FOLDER = Path(__file__).parent.parent / "weights" / "modules"
_ONLY_FOR_CHECKPOINTS = ("adapter", "model_digest", "shortlist", "max_input_tokens")


class ModuleSpec(Settings):
    """One module. `adapter` and `model_digest` are content hashes, filled in on reading.

    With an `endpoint`, `model` is the name that the server there knows.
    """

    arity: Literal[1, 2]
    model: str
    model_digest: str | None = None
    adapter: str | None = None
    prompts: tuple[str, ...] = Field(min_length=1)
    beams: int = Field(default=1, ge=1, le=50)
    max_input_tokens: int = Field(default=256, ge=8)
    max_output_tokens: int = Field(default=96, ge=8)
    shortlist: bool = False
    guards: tuple[str, ...] = ()
    endpoint: Address | None = None
    temperature: Temperature = 0.0

    @model_validator(mode="after")
    def _check(self) -> Self:
        if unknown := set(self.guards) - set(GUARDS):
            raise ValueError(f"unknown guard '{min(unknown)}' (use {', '.join(GUARDS)})")
        for key in _ONLY_FOR_CHECKPOINTS if self.endpoint else ("temperature",):
            if getattr(self, key) != ModuleSpec.model_fields[key].default:
                has = "an" if self.endpoint else "no"
                raise ValueError(f"a module with {has} endpoint takes no {key}")
        slots = [f"{{{position}}}" for position in range(self.arity)]
        for prompt in self.prompts:
            rest = prompt.replace(slots[0], "").replace(slots[-1], "")
            if "{" in rest or "}" in rest or not all(slot in prompt for slot in slots):
                raise ValueError(f"a prompt holds {' and '.join(slots)}, and no other braces")
        return self


class _Definition(Settings):
    modules: dict[Annotated[str, StringConstraints(pattern=f"^{MODULE_NAME}$")], ModuleSpec] = (
        Field(min_length=1)
    )


@dataclass(frozen=True)
class ModuleSet:
    """A description of modules. Making one loads no model."""

    name: str
    modules: Mapping[str, ModuleSpec]
    adapter_paths: Mapping[str, Path] = field(default_factory=dict, compare=False)

    @cached_property
    def definition(self) -> str:
        """The JSON that a workspace keeps. Defaults are left out, so new settings change none."""
        return _Definition(modules=dict(self.modules)).model_dump_json(exclude_defaults=True)

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.definition.encode()).hexdigest()[:16]

    @property
    def arities(self) -> dict[str, int]:
        return {name: spec.arity for name, spec in self.modules.items()}

    @property
    def requests_per_step(self) -> dict[str, int]:
        """The most requests that a step makes to each endpoint of the set."""
        most: dict[str, int] = {}
        for spec in self.modules.values():
            if url := spec.endpoint:
                most[url] = max(most.get(url, 0), spec.beams * len(spec.prompts))
        return most

    def with_settings(self, **changes: Any) -> "ModuleSet":
        """Return the set with the same change made to each module."""
        modules = {
            name: ModuleSpec.checked(spec.model_dump() | changes, self.name)
            for name, spec in self.modules.items()
        }
        return ModuleSet(self.name, modules, self.adapter_paths)


def load_module_set(name_or_path: str | Path) -> ModuleSet:
    """Read a shipped module set by name, or a TOML file by path."""
    shipped = {path.stem: path for path in sorted(SHIPPED_FOLDER.glob("*.toml"))}
    path = shipped.get(str(name_or_path), Path(name_or_path))
    if not path.is_file():
        raise SumprogError(
            f"There is no module set '{name_or_path}'. "
            f"Give a TOML file or one of: {', '.join(shipped)}."
        )
    shared = read_toml(path)
    tables = shared.pop("modules", None)
    if not isinstance(tables, dict) or not all(
        isinstance(table, dict) for table in tables.values()
    ):
        raise SumprogError(f"{path} needs a table for each module, such as [modules.fusion].")
    written = {"modules": {name: shared | table for name, table in tables.items()}}
    adapters: dict[str, Path] = {}
    modules = {
        name: _with_digests(spec, path.parent, adapters)
        for name, spec in _Definition.checked(written, str(path)).modules.items()
    }
    return ModuleSet(path.stem, modules, adapters)


def restore_module_set(
    name: str, definition: str, read_adapter: Callable[[str], bytes]
) -> ModuleSet:
    """Rebuild a set that a workspace kept, putting its adapters in the cache folder."""
    modules = _Definition.model_validate_json(definition).modules
    paths = {
        spec.adapter: cache_folder() / "adapters" / f"{spec.adapter}.safetensors"
        for spec in modules.values()
        if spec.adapter
    }
    for digest, path in paths.items():
        if not path.exists() or digest_of(path) != digest:
            failure = f"Cannot keep an adapter in {path.parent} (SUMPROG_CACHE moves it)"
            with explaining_failure(failure, ModelError), replacing(path) as partial:
                partial.write_bytes(read_adapter(digest))
    return ModuleSet(name, modules, paths)


def arities_in(definition: str) -> dict[str, int]:
    modules = _Definition.model_validate_json(definition).modules
    return {name: spec.arity for name, spec in modules.items()}


def _with_digests(spec: ModuleSpec, folder: Path, adapters: dict[str, Path]) -> ModuleSpec:
    changes = {}
    if not spec.endpoint and (model := folder / Path(spec.model).expanduser()).is_dir():
        changes = {"model": str(model.resolve()), "model_digest": folder_digest(model)}
    if spec.adapter:
        if not (adapter := folder / Path(spec.adapter).expanduser()).is_file():
            raise SumprogError(f"The adapter {adapter} does not exist.")
        changes["adapter"] = digest_of(adapter)
        adapters[changes["adapter"]] = adapter
    return spec.model_copy(update=changes)
