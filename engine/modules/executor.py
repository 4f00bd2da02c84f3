from collections.abc import Iterable, Iterator

from engine.errors import SumprogError
from engine.modules.interface import (
    Candidate,
    Candidates,
    CostlyModule,
    MemoryStepStore,
    Module,
    Request,
    StepStore,
)
from engine.wording import counted


class Executor:
    """Runs modules in batches, and never runs a step that its store already holds."""

    def __init__(self, modules: Iterable[Module], store: StepStore | None = None) -> None:
        self.modules = {module.name: module for module in _checked(modules)}
        self.store = MemoryStepStore() if store is None else store

    @property
    def arities(self) -> dict[str, int]:
        return {name: module.arity for name, module in self.modules.items()}

    def candidates(self, requests: Iterable[Request]) -> dict[Request, Candidates]:
        wanted = dict.fromkeys(requests)
        for request in wanted:
            if self.arities.get(request.module) != len(request.inputs):
                raise SumprogError(
                    f"The module set has no module '{request.module}' "
                    f"that takes {counted(len(request.inputs), 'input')}."
                )
        known = self.store.get(wanted)
        for name, module in self.modules.items():
            new = [request for request in wanted if request.module == name and request not in known]
            if new and isinstance(module, CostlyModule):
                for inputs, candidates in module.as_finished([request.inputs for request in new]):
                    known |= self.store.put({Request(name, inputs): candidates})
            elif new:
                made = module.generate([request.inputs for request in new])
                known |= self.store.put(
                    dict(zip(new, _as_candidates(name, made, len(new)), strict=True))
                )
        return known


def as_executor(given: Executor | Iterable[Module]) -> Executor:
    return given if isinstance(given, Executor) else Executor(given)


def _checked(modules: Iterable[Module]) -> Iterator[Module]:
    if isinstance(modules, str) or not isinstance(modules, Iterable):
        raise SumprogError(
            f"Modules come as a list, not as a {type(modules).__name__}. Give your own as "
            "[module], and a module set as load_modules(load_module_set(name))."
        )
    for module in modules:
        if isinstance(module, type):
            raise SumprogError(f"{module.__name__} is a class. Give {module.__name__}() instead.")
        if missing := [part for part in ("name", "arity", "generate") if not hasattr(module, part)]:
            raise SumprogError(
                f"A module needs a name, an arity and generate(batch). This "
                f"{type(module).__name__} has no {' and no '.join(missing)}."
            )
        yield module


def _as_candidates(module: str, made: object, count: int) -> list[Candidates]:
    """A module of the user's own may give a bare text in place of a list, or of a candidate."""
    items = list(made) if isinstance(made, Iterable) and not isinstance(made, str) else []
    found = [
        tuple(Candidate(text) if isinstance(text, str) else text for text in options)
        for item in items
        for options in [[item] if isinstance(item, str | Candidate) else item or ()]
    ]
    if len(found) != count or not all(found):
        raise SumprogError(
            f"The module '{module}' must return a list with at least one text for each item of its "
            f"batch. It gave {sum(map(bool, found))} for {counted(count, 'item')}."
        )
    return found
