"""What a module is, and where its outputs are kept."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol, runtime_checkable

Inputs = tuple[str, ...]


class Candidate(NamedTuple):
    """One output of a module. `flaw` names the first guard that it fails."""

    text: str
    flaw: str | None = None


Candidates = tuple[Candidate, ...]


class Request(NamedTuple):
    module: str
    inputs: Inputs


class Module(Protocol):
    """A named operation on one or two sentences."""

    @property
    def name(self) -> str: ...

    @property
    def arity(self) -> int: ...

    def generate(self, batch: Sequence[Inputs]) -> Sequence[Candidates]:
        """Return at least one candidate for each item of the batch, the best first."""


@runtime_checkable
class CostlyModule(Protocol):
    """A module whose steps are paid for one by one, so that none that is finished may be lost."""

    def as_finished(self, batch: Sequence[Inputs]) -> Iterator[tuple[Inputs, Candidates]]:
        """Yield each step when it is done. If any failed, raise after the last that did not."""


class StepStore(Protocol):
    """The candidates that one module set has made. The first write wins."""

    def get(self, requests: Collection[Request]) -> dict[Request, Candidates]:
        """Return the candidates of those requests that are stored."""

    def put(self, made: Mapping[Request, Candidates]) -> dict[Request, Candidates]:
        """Store what is new, and return what the store now holds for the same requests."""


class MemoryStepStore:
    def __init__(self) -> None:
        self.steps: dict[Request, Candidates] = {}

    def get(self, requests: Collection[Request]) -> dict[Request, Candidates]:
        return {request: self.steps[request] for request in requests if request in self.steps}

    def put(self, made: Mapping[Request, Candidates]) -> dict[Request, Candidates]:
        return {request: self.steps.setdefault(request, new) for request, new in made.items()}


def top_candidate(candidates: Candidates) -> Candidate:
    """Return the first candidate that passes the guards or, if none does, the first."""
    return next((candidate for candidate in candidates if candidate.flaw is None), candidates[0])
