"""Searches a stream of documents, so that one failure costs only its own document."""

from collections.abc import Iterable, Iterator, Sequence

from engine.batching import batches_of
from engine.corpus.document import Document
from engine.modules.executor import Executor
from engine.outcomes import Outcome, attempt
from engine.program.tree import Program
from engine.search.settings import SearchSettings
from engine.search.sp_search import OnSentences, checked_search, step_check

Searched = Outcome[list[Program]]  # A document's programs, the best first.


def search_each(
    documents: Iterable[Document],
    executor: Executor,
    settings: SearchSettings,
    batch_size: int = 1,
    on_sentences: OnSentences = lambda *_: None,
) -> Iterator[Searched]:
    for batch in batches_of(documents, batch_size):
        yield from search_batch(batch, executor, settings, on_sentences)


def search_batch(
    batch: Sequence[Document],
    executor: Executor,
    settings: SearchSettings,
    on_sentences: OnSentences = lambda *_: None,
) -> list[Searched]:
    check = step_check(executor, settings.check_steps)
    return attempt(
        batch, lambda documents: checked_search(documents, executor, settings, check, on_sentences)
    )
