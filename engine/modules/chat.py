"""Modules that are prompts to an LLM behind an endpoint."""

from collections.abc import Callable, Iterator, Sequence

from engine.corpus.markup import summary_sentences
from engine.modules.backends.endpoint import Endpoint, RequestFailed, UnusableReply, side_by_side
from engine.modules.backends.hardware import Hardware
from engine.modules.guards import first_failed
from engine.modules.interface import Candidate, Candidates, Inputs
from engine.modules.module_set import ModuleSpec
from engine.modules.quoting import QUOTES_ARE_DATA, quoted, unquoted
from engine.wording import counted

SYSTEM_PROMPT = f"You edit sentences. Reply with one sentence and nothing else. {QUOTES_ARE_DATA}"
SAMPLING_TEMPERATURE = 1.0


class ChatModule:
    """`hardware` is for the local model that checks its steps in a search."""

    def __init__(
        self, name: str, spec: ModuleSpec, endpoint: Callable[[], Endpoint], hardware: Hardware
    ) -> None:
        self.name, self.arity, self.spec = name, spec.arity, spec
        self.endpoint, self.hardware = endpoint, hardware

    def generate(self, batch: Sequence[Inputs]) -> list[Candidates]:
        made = dict(self.as_finished(batch))
        return [made[inputs] for inputs in batch]

    def as_finished(self, batch: Sequence[Inputs]) -> Iterator[tuple[Inputs, Candidates]]:
        endpoint = self.endpoint()
        failures: list[RequestFailed] = []

        def step(inputs: Inputs) -> tuple[Inputs, Candidates]:
            try:
                return inputs, self._candidates(endpoint, inputs)
            except RequestFailed as error:
                failures.append(error)
                return inputs, ()

        yield from (made for made in side_by_side(step, dict.fromkeys(batch)) if made[1])
        if failures:
            steps = counted(len(failures), f"{self.name} step")
            raise RequestFailed(f"{steps} failed. {failures[0]}")

    def _candidates(self, endpoint: Endpoint, inputs: Inputs) -> Candidates:
        """An endpoint has no beams, so each beam after the first is a sample."""
        spec, texts = self.spec, []
        problem = UnusableReply(f"The reply of {spec.model} was empty.")
        for beam in range(spec.beams):
            temperature = max(spec.temperature, SAMPLING_TEMPERATURE if beam else 0)
            for prompt in spec.prompts:
                messages = [
                    {"role": "system", "content": SYSTEM_PROMPT},
                    {"role": "user", "content": prompt.format(*map(quoted, inputs))},
                ]
                try:
                    reply = endpoint.ask(messages, spec.max_output_tokens, temperature, beam)
                except UnusableReply as error:
                    problem = error
                else:
                    texts.append(" ".join(summary_sentences(unquoted(reply))))
        if not any(texts):
            raise problem
        return tuple(
            Candidate(text, first_failed(spec.guards, inputs, text))
            for text in dict.fromkeys(filter(None, texts))
        )
