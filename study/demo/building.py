"""Makes the demo's runs with the shipped weights, so that loading it needs no model."""

import gzip
import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from db.repositories.runs import SEARCH_SYSTEM, Output
from db.repositories.verdicts import DOCUMENT, STEPS, TARGET
from engine.corpus.document import Document
from engine.evidence.entailment import DEFAULT_MODEL, Entails
from engine.evidence.judges import load_judge
from engine.files import digest_of, replacing
from engine.metrics.rouge import score_summary
from engine.modules.executor import Executor
from engine.modules.interface import Candidates, MemoryStepStore, Request
from engine.modules.seq2seq import load_modules
from engine.search.settings import SearchSettings, search_settings
from engine.search.sp_search import checked_search
from engine.search.step_check import StepCheck
from engine.summarizers.catalog import SYSTEMS, SummarizerSettings, load_summarizer
from engine.summarizers.interface import Summary, executed
from study.demo.content import ARTICLES, PROGRAMS, demo_articles, demo_modules, read_demo, steps_in
from study.jobs.generating import Payload, summary_from_json, summary_to_json
from study.runs.factuality import check, signature_of
from study.runs.sources import sources_of

RUNS: dict[str, SearchSettings | SummarizerSettings] = {
    "demo-search": search_settings(),
    "demo-top-1": search_settings(candidates=1),
    **{f"demo-{system}": SummarizerSettings(system=system) for system in SYSTEMS},
}


class _EarlierSteps(MemoryStepStore):
    """Takes a step from the last build when it is asked for, so unused ones are left behind."""

    def __init__(self, earlier: dict[Request, Candidates]) -> None:
        super().__init__()
        self.earlier = earlier

    def get(self, requests: Collection[Request]) -> dict[Request, Candidates]:
        self.put(
            {request: self.earlier[request] for request in requests if request in self.earlier}
        )
        return super().get(requests)


class RememberingJudge:
    """Asks `entails` only about pairs that are not among the `earlier`, and notes what is asked."""

    def __init__(self, earlier: Iterable[Sequence[Any]], entails: Entails) -> None:
        self.known = {(given, claim): score for (given, claim), score in earlier}
        self.entails = entails
        self.asked: dict[tuple[str, str], float] = {}

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        new = [pair for pair in pairs if pair not in self.known]
        self.known |= zip(new, (round(score, 6) for score in self.entails(new)), strict=True)
        self.asked |= {pair: self.known[pair] for pair in pairs}
        return [self.known[pair] for pair in pairs]


def run_fields(settings: SearchSettings | SummarizerSettings, fingerprint: str) -> dict[str, Any]:
    if isinstance(settings, SearchSettings):
        system, kept, runs_modules = SEARCH_SYSTEM, settings.model_dump(mode="json"), True
    else:
        system, kept = settings.system, settings.record()
        runs_modules = SYSTEMS[system].runs_modules
    return {
        "system": system,
        "settings": kept,
        "fingerprint": fingerprint if runs_modules else None,
    }


def summaries_of(
    articles: list[Document],
    settings: SearchSettings | SummarizerSettings,
    executor: Executor,
    entails: Entails,
) -> Iterator[Summary]:
    step_check = StepCheck(executor.modules, entails)
    if isinstance(settings, SearchSettings):
        found = checked_search(articles, executor, settings, step_check)
        for article, (program, *_) in zip(articles, found, strict=True):
            yield Summary(program.summary(article.sentences), program)
        return
    summaries = map(load_summarizer(settings, executor.arities), articles)
    if SYSTEMS[settings.system].runs_modules:
        yield from executed(articles, list(summaries), executor, step_check)
    else:
        yield from summaries


def _findings(article: Document, summary: Summary, is_search: bool, entails: Entails) -> Payload:
    """Kept with the demo, because even loading the stemmer would slow its first start."""
    target = article.reference if is_search else ()
    output = Output(0, article, summary.sentences, summary.program, (), {}, None, target)
    return {
        "scores": score_summary(summary.sentences, article.reference),
        "sources": sources_of(output),
        "verdicts": {
            kind: check(output, kind, entails) for kind in (STEPS, DOCUMENT, *[TARGET] * is_search)
        },
    }


def build_demo(on_document: Callable[[], object], path: Path = PROGRAMS) -> None:
    """Write each run and every step. What is slow to make and still valid is carried over."""
    modules, articles, earlier = demo_modules(), demo_articles(), read_demo()
    store = _EarlierSteps(
        steps_in(earlier) if earlier["fingerprint"] == modules.fingerprint else {}
    )
    executor = Executor(load_modules(modules), store)
    built: dict[str, Any] = {"fingerprint": modules.fingerprint, "articles": digest_of(ARTICLES)}
    earlier_runs = earlier["runs"] if earlier.get("articles") == built["articles"] else {}
    built["runs"], built["checked_by"] = {}, signature_of(DEFAULT_MODEL)
    is_same_judge = earlier.get("checked_by", "").split("|")[0] == built["checked_by"].split("|")[0]
    judge = RememberingJudge(earlier["entailments"] if is_same_judge else [], load_judge())
    for name, settings in RUNS.items():
        fields, outputs = run_fields(settings, modules.fingerprint), {}
        summaries = summaries_of(articles, settings, executor, judge)
        if fields["system"] == "hub" and earlier_runs.get(name, {}).get("run") == fields:
            summaries = map(summary_from_json, earlier_runs[name]["outputs"].values())
        for article, summary in zip(articles, summaries, strict=True):
            found = _findings(article, summary, isinstance(settings, SearchSettings), judge)
            outputs[article.id] = summary_to_json(summary) | found
            on_document()
        built["runs"][name] = {"run": fields, "outputs": outputs}
    built["steps"], built["entailments"] = list(store.steps.items()), list(judge.asked.items())
    with replacing(path) as partial:
        partial.write_bytes(gzip.compress(json.dumps(built).encode(), mtime=0))
