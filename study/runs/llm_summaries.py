"""Has an LLM summarize several documents side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from engine.batching import batches_of
from engine.corpus.document import Document
from engine.modules.backends.endpoint import requests_at_once, side_by_side
from engine.modules.executor import Executor
from engine.outcomes import Outcome, attempt
from engine.summarizers.interface import Summarizer, Summary, executed

DOCUMENTS_A_SLOT = 4


def llm_outcomes(
    summarizer: Summarizer, executor: Executor | None, documents: Iterator[Document]
) -> Iterator[list[Outcome[Summary]]]:
    """Yield a plain summary as soon as it comes. A program is in the step store by then."""

    def write(document: Document) -> Outcome[Summary]:
        return attempt([document], lambda _: [summarizer(document)])[0]

    for batch in batches_of(documents, DOCUMENTS_A_SLOT * requests_at_once()):
        programs = []
        for outcome in side_by_side(write, batch):
            if executor and outcome.result:
                programs.append(outcome)
            else:
                yield [outcome]
        if executor and programs:
            yield _executed(programs, executor)


def _executed(written: Sequence[Outcome[Summary]], executor: Executor) -> list[Outcome[Summary]]:
    """Local modules are not made for threads, so this is done in one."""
    programs = {outcome.document.id: outcome.result or Summary() for outcome in written}
    done = attempt(
        [outcome.document for outcome in written],
        lambda batch: executed(batch, [programs[document.id] for document in batch], executor),
    )
    return [
        replace(after, seconds=after.seconds and after.seconds + (before.seconds or 0))
        for before, after in zip(written, done, strict=True)
    ]
