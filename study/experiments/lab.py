"""The systems that the paper's experiments compare, on one sample of documents.

Searches go through the workspace's step store, so variants share their steps and an experiment
that was stopped picks up where it was.
"""

import math
import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from db.repositories import corpora, names, new_outputs
from db.repositories.steps import keep_module_set
from db.tables.runs import CorpusRow, DocumentRow, RunRow
from engine.batching import batches_of
from engine.corpus.document import Document
from engine.errors import SumprogError
from engine.modules.backends.hardware import Hardware
from engine.modules.backends.interface import Backend, Checkpoint
from engine.modules.backends.loading import load_backend
from engine.modules.execution import execute
from engine.modules.executor import Executor
from engine.modules.module_set import ModuleSet
from engine.outcomes import Outcome
from engine.program.tree import Program, used_sentences
from engine.search.leaves import top_sentences
from engine.search.settings import SearchSettings
from engine.search.sp_search import search
from engine.summarizers import oracle_of_ten
from engine.summarizers.catalog import NOTES, SYSTEMS, summarizer_settings
from engine.summarizers.interface import Summary
from engine.summarizers.random_program import random_tree
from engine.wording import counted
from study.runs.browsing import read_output
from study.runs.fill import Progress, fill_run, pending_documents
from study.runs.requests import announce_search
from study.runs.run_plan import RunPlan
from study.runs.searching import documents_per_batch
from study.runs.summarizing import plan_summaries, prepare_summary, summarize_corpus
from study.workspace.workspace import Workspace

ORACLE = "oracle-of-ten"

Summaries = list[tuple[str, ...]]


@dataclass
class Lab:
    workspace: Workspace
    corpus: str
    limit: int
    settings: SearchSettings
    modules: ModuleSet
    hardware: Hardware
    oracle_model: str | None
    seed: int
    on_document: Callable[[], object]
    generator: str | None = None
    notes: list[str] = field(default_factory=list)
    _executors: dict[str, Executor] = field(default_factory=dict)

    @cached_property
    def rows(self) -> list[DocumentRow]:
        with self.workspace.database.read() as session:
            corpus_id = names.get(session, CorpusRow, self.corpus).id
            rows = corpora.documents_after(session, corpus_id, 0, self.limit)
        if bare := [row.key for row in rows if not row.reference]:
            raise SumprogError(f"An experiment needs references, and '{bare[0]}' has none.")
        return rows

    @cached_property
    def documents(self) -> list[Document]:
        return [corpora.as_document(row) for row in self.rows]

    def programs(self, beams: int | None = None, **changes: Any) -> list[Program]:
        """Search with some settings changed."""
        settings = SearchSettings.checked(self.settings.model_dump() | changes, "Search settings")
        modules = self.modules.with_settings(beams=beams) if beams else self.modules
        announce_search(modules, self.documents, settings)
        executor = self._executor(modules)
        found = []
        for batch in batches_of(
            self.documents, documents_per_batch(self.hardware.device, settings)
        ):
            for best, *_ in search(batch, executor, settings):
                found.append(best)
                self.on_document()
        return found

    def searched(self, **changes: Any) -> Summaries:
        return self._summaries(self.programs(**changes))

    def lead(self, count: int) -> Summaries:
        return [document.sentences[:count] for document in self.documents]

    def top(self, count: int) -> Summaries:
        return self._extracts(self._top_indices(document, count) for document in self.documents)

    def searched_leaves(self) -> Summaries:
        return self._extracts(map(used_sentences, self.programs()))

    def random_programs(self, from_any_sentence: bool = False) -> Summaries:
        """Each has as many trees as its reference has sentences, in shapes of the search's."""
        shapes = [tree for program in self.programs() for tree in program.sourced_trees()]
        rng = random.Random(self.seed)
        drawn = []
        for document in self.documents:
            eligible = [*range(len(document.sentences))]
            if not from_any_sentence:
                eligible = self._top_indices(document, self.settings.top_k)
            trees = tuple(random_tree(shapes, eligible, rng) for _ in document.reference)
            drawn.append((Program(trees), document.sentences))
        return self._summaries(execute(drawn, self._executor(self.modules)))

    def oracle(self, sampling: bool, min_tokens: int | None = None) -> Summaries:
        """The summaries are kept as a run, because they are slow and samples cannot be redrawn."""
        seed = self.seed if sampling else None
        settings = {"model": self.oracle_model, "seed": seed, "min_tokens": min_tokens}
        with self.workspace.database.read() as session:
            corpus = names.get(session, CorpusRow, self.corpus)
        name = f"oracle-{'sample' if sampling else 'beam'}"
        plan = self._named(RunPlan(name, corpus, ORACLE, settings))

        def work(documents: Iterable[Document]) -> Iterator[list[Outcome[Summary]]]:
            for document in documents:
                backend = self._summarizer
                decoding = oracle_of_ten.decoding_of(str(self.oracle_model), seed, min_tokens)
                summary = oracle_of_ten.oracle_summary(document, backend, decoding)
                yield [Outcome(document, Summary(summary))]
                self.on_document()

        pending = pending_documents(self.workspace, plan, len(self.rows))
        for _ in range(pending.total - pending.count):
            self.on_document()
        fill_run(
            self.workspace, plan, pending, work, prepare_summary, new_outputs.save, lambda _: None
        )
        return [read_output(self.workspace, plan.name, row.key).summary for row in self.rows]

    def summarized(self, system: str, **options: Any) -> Summaries:
        """The summaries are kept as a run. One that was made with the same settings is used."""
        settings = summarizer_settings(system, **options)
        modules = self.modules if SYSTEMS[system].runs_modules else None
        with self.workspace.database.read() as session:
            plan = plan_summaries(session, self.corpus, system, settings, modules)
        plan, limit, shown = self._named(plan), len(self.rows), 0

        def show(progress: Progress) -> None:
            nonlocal shown
            for key, error in progress.failures.items():
                raise SumprogError(f"The run '{plan.name}' failed on '{key}': {error}")
            for _ in range(progress.done - shown):
                self.on_document()
            shown = progress.done

        if pending_documents(self.workspace, plan, limit).count:  # Else no model is loaded.
            summarize_corpus(
                self.workspace,
                self.corpus,
                plan.name,
                settings,
                modules=modules,
                limit=limit,
                hardware=self.hardware,
                on_progress=show,
            )
        outputs = [read_output(self.workspace, plan.name, row.key) for row in self.rows]
        for note, count in Counter(note for output in outputs for note in output.notes).items():
            self.notes.append(f"{plan.name}, {counted(count, 'document')}: {NOTES[note]}")
        return [output.summary for output in outputs]

    @cached_property
    def _summarizer(self) -> Backend:
        backend = load_backend(Checkpoint(str(self.oracle_model)), self.hardware)
        if cut := sum(
            oracle_of_ten.sentences_read(document, backend) < len(document.sentences)
            for document in self.documents
        ):
            limit = min(oracle_of_ten.MAX_INPUT_TOKENS, backend.max_positions or math.inf)
            self.notes.append(
                f"The oracle read only the first {limit} tokens of {counted(cut, 'document')}."
            )
        return backend

    def _named(self, plan: RunPlan) -> RunPlan:
        """Give the plan the name of the run that it began, or else its own with a new number."""
        with self.workspace.database.read() as session:
            existing = names.every(session, RunRow)
        wanted = plan.corpus.id, plan.system, plan.settings, plan.fingerprint, None
        earlier = (
            row.name
            for row in existing
            if (row.corpus_id, row.system, row.settings, row.fingerprint, row.source_id) == wanted
        )
        new_name = f"{plan.name}-{1 + max((row.id for row in existing), default=0)}"
        return replace(plan, name=next(earlier, new_name))

    def _executor(self, modules: ModuleSet) -> Executor:
        if modules.fingerprint not in self._executors:
            with self.workspace.database.write() as session:
                fingerprint = keep_module_set(session, modules)
            self._executors[fingerprint] = self.workspace.executor(fingerprint, self.hardware)
        return self._executors[modules.fingerprint]

    def _top_indices(self, document: Document, count: int) -> list[int]:
        settings = self.settings.model_copy(update={"top_k": count})
        return top_sentences(document.sentences, " ".join(document.reference), settings)

    def _extracts(self, chosen: Iterable[Sequence[int]]) -> Summaries:
        pairs = zip(self.documents, chosen, strict=True)
        return [tuple(document.sentences[i] for i in indices) for document, indices in pairs]

    def _summaries(self, programs: Sequence[Program]) -> Summaries:
        pairs = zip(programs, self.documents, strict=True)
        return [program.summary(document.sentences) for program, document in pairs]
