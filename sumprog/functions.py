"""One call from plain strings to a result. A list of strings gives a list of results."""

from collections.abc import Iterable, Sequence
from typing import Any, overload

from engine.batching import batches_of
from engine.errors import SumprogError
from engine.evidence.entailment import DEFAULT_MODEL
from engine.evidence.judges import load_judge
from engine.evidence.support import check_sentences
from engine.modules.backends.hardware import Hardware
from engine.search.settings import DEFAULT_PRESET, PRESET_MODULES, search_settings
from engine.search.sp_search import search
from engine.summarizers.catalog import ALL_SYSTEMS, summarizer_settings
from engine.summarizers.interface import executed
from study.runs.searching import documents_per_batch
from sumprog.models import Modules, executor_for, summarizer_for
from sumprog.results import Explanation, FactCheck, Result, Results, Summary
from sumprog.texts import Texts, documents_of, pairs_of


@overload
def explain(document: str, summary: str, **options: Any) -> Explanation: ...
@overload
def explain(document: Texts, summary: Iterable[str], **options: Any) -> Results[Explanation]: ...
def explain(
    document: Texts,
    summary: Texts,
    *,
    preset: str = DEFAULT_PRESET,
    modules: Modules | None = None,
    device: str = "auto",
    **settings: Any,
) -> Explanation | Results[Explanation]:
    """Find each summary sentence's sources, and the steps that lead from them to it.

    `modules` is a module set's name or file, or a list of module objects. `settings` change the
    preset's, as the flags of `sumprog search` do.
    """
    pairs, chosen = pairs_of(document, summary), search_settings(preset, **settings)
    executor = executor_for(PRESET_MODULES[preset] if modules is None else modules, device)
    size = documents_per_batch(Hardware(device=device).resolved().device, chosen)
    found = [
        Explanation.of(programs[0], pair.sentences, pair.reference)
        for batch in batches_of(pairs, size)
        for pair, programs in zip(batch, search(batch, executor, chosen), strict=True)
    ]
    return _as_given(summary, found)


@overload
def check(document: str, summary: str, *, model: str = ..., device: str = ...) -> FactCheck: ...  # type: ignore[overload-overlap]
@overload
def check(
    document: Texts, summary: Iterable[str], *, model: str = ..., device: str = ...
) -> Results[FactCheck]: ...
def check(
    document: Texts, summary: Texts, *, model: str = DEFAULT_MODEL, device: str = "auto"
) -> FactCheck | Results[FactCheck]:
    """Judge whether the document supports each summary sentence, with an NLI `model`."""
    pairs, entails = pairs_of(document, summary), load_judge(model, device)
    found = [
        FactCheck.of(
            check_sentences(pair.reference, pair.sentences, entails), pair.sentences, pair.reference
        )
        for pair in pairs
    ]
    return _as_given(summary, found)


@overload
def summarize(document: str, system: str = ..., **options: Any) -> Summary: ...
@overload
def summarize(document: Iterable[str], system: str = ..., **options: Any) -> Results[Summary]: ...
def summarize(
    document: Texts,
    system: str = "joint",
    *,
    modules: Modules | None = None,
    device: str = "auto",
    **options: Any,
) -> Summary | Results[Summary]:
    """Summarize with a system of `sumprog summarize`. `options` are its flags, such as `model`."""
    documents, settings = documents_of(document), summarizer_settings(system, **options)
    runs_modules = ALL_SYSTEMS[system].runs_modules
    if ALL_SYSTEMS[system].needs_reference or settings.extracts:
        needs = "another run" if settings.extracts else "a reference summary"
        raise SumprogError(f"Here '{system}' needs {needs}. Use Workspace.summarize for it.")
    if modules is not None and not runs_modules:
        raise SumprogError(f"The system '{system}' runs no modules.")
    executor = executor_for(PRESET_MODULES[DEFAULT_PRESET] if modules is None else modules, device)
    summarizer = summarizer_for(settings, executor.arities, device)
    made = [summarizer(text) for text in documents]
    if runs_modules:
        made = executed(documents, made, executor)
    found = [
        Summary.of(summary, text.sentences, runs_modules)
        for summary, text in zip(made, documents, strict=True)
    ]
    return _as_given(document, found)


def _as_given(texts: Texts, results: Sequence[Result]) -> Result | Results[Result]:
    return results[0] if isinstance(texts, str) else Results(results)
