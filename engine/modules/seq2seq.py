"""Modules that are prompts to a seq2seq model."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import chain

from engine.modules.backends.endpoint import Endpoint
from engine.modules.backends.hardware import Hardware
from engine.modules.backends.interface import Backend, Checkpoint, Decoding, Generation
from engine.modules.backends.loading import load_backend
from engine.modules.chat import ChatModule
from engine.modules.guards import first_failed
from engine.modules.interface import Candidate, Candidates, Inputs, Module
from engine.modules.module_set import ModuleSet, ModuleSpec
from engine.program.flaws import INPUT_TOO_LONG, OUTPUT_TOO_LONG


class Seq2SeqModule:
    def __init__(
        self,
        name: str,
        spec: ModuleSpec,
        backend: Callable[[], Backend],
        hardware: Hardware | None = None,
    ) -> None:
        self.name = name
        self.arity = spec.arity
        self.spec = spec
        self.backend = backend
        self.hardware = hardware or Hardware()

    def generate(self, batch: Sequence[Inputs]) -> list[Candidates]:
        backend, spec = self.backend(), self.spec
        prompts = {inputs: [prompt.format(*inputs) for prompt in spec.prompts] for inputs in batch}
        limit = min(spec.max_input_tokens, backend.max_positions or spec.max_input_tokens)
        fitting = {
            inputs: texts
            for inputs, texts in prompts.items()
            if max(map(backend.count_tokens, texts)) <= limit
        }
        texts = list(chain.from_iterable(fitting.values()))
        decoding = Decoding(spec.beams, spec.max_output_tokens, shortlist=spec.shortlist)
        outputs = backend.generate(texts, decoding)
        made = dict(zip(texts, outputs, strict=True))
        return [
            self._ranked(inputs, [made[text] for text in fitting[inputs]])
            if inputs in fitting
            else (Candidate(" ".join(inputs), INPUT_TOO_LONG),)
            for inputs in batch
        ]

    def _ranked(self, inputs: Inputs, beams_by_prompt: list[list[Generation]]) -> Candidates:
        """Rank every prompt's first beam, then every second beam, and so on, without repeats."""
        ranked: dict[str, Candidate] = {}
        for generation in chain.from_iterable(zip(*beams_by_prompt, strict=False)):
            text = " ".join(generation.text.split())
            if text not in ranked:
                flaw = first_failed(self.spec.guards, inputs, text)
                ranked[text] = Candidate(text, flaw if generation.finished else OUTPUT_TOO_LONG)
        return tuple(ranked.values())


def load_modules(module_set: ModuleSet, hardware: Hardware | None = None) -> list[Module]:
    """Return the set's modules. A model is loaded when it is first needed, and only once."""
    backend_for = cache(partial(load_backend, hardware=hardware or Hardware()))
    endpoint_for = cache(Endpoint)
    modules: list[Module] = []
    for name, spec in module_set.modules.items():
        if spec.endpoint:
            endpoint = partial(endpoint_for, spec.endpoint, spec.model)
            modules.append(ChatModule(name, spec, endpoint, hardware or Hardware()))
            continue
        adapter = module_set.adapter_paths[spec.adapter] if spec.adapter else None
        checkpoint = Checkpoint(spec.model, spec.model_digest, adapter, spec.adapter)
        modules.append(Seq2SeqModule(name, spec, partial(backend_for, checkpoint), hardware))
    return modules
