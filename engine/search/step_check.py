"""Keeps false and broken steps out of a program."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from engine.evidence.entailment import Entails, premise
from engine.modules.interface import Request
from engine.search.readability import reads_whole

MIN_ENTAILMENT = 0.98


class Made(NamedTuple):
    request: Request
    text: str


class StepCheck:
    """Judges the steps of `modules`. The model is slow, so it is asked only about chosen steps."""

    def __init__(self, modules: Collection[str], entails: Entails) -> None:
        self.modules = modules
        self.entails = entails
        self.verdicts: dict[Made, bool] = {}

    def may_stand(self, step: Made) -> bool:
        """Whether the step reads well and has not been found false."""
        if step.request.module not in self.modules:
            return True
        return self.verdicts.get(step, True) and reads_whole(step.request.inputs, step.text)

    def settle(self, chosen: Callable[[], Iterable[Made]]) -> None:
        """Judge the chosen steps, then those that are chosen in their place, until all stand."""
        while new := self._unjudged(chosen()):
            scores = self.entails([(premise(step.request.inputs), step.text) for step in new])
            for step, score in zip(new, scores, strict=True):
                self.verdicts[step] = score >= MIN_ENTAILMENT

    def _unjudged(self, steps: Iterable[Made]) -> Sequence[Made]:
        ours = (step for step in dict.fromkeys(steps) if step.request.module in self.modules)
        return [step for step in ours if step not in self.verdicts]
