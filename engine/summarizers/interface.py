"""What a summarizer is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

from engine.corpus.document import Document
from engine.modules.execution import execute
from engine.modules.executor import Executor
from engine.program.tree import Program
from engine.search.sp_search import step_check
from engine.search.step_check import StepCheck
from engine.summarizers.choosing import chosen_program
from engine.summarizers.forecast import Forecast

CUT, FALLBACK = "cut", "fallback"


@dataclass(frozen=True, slots=True)
class Summary:
    """`sentences` is empty while the program waits to be executed. `notes` are keys of NOTES.

    With a `forecast`, the program is still to be chosen from the `drafts`, once they are executed.
    """

    sentences: tuple[str, ...] = ()
    program: Program | None = None
    notes: tuple[str, ...] = ()
    drafts: tuple[Program, ...] = ()
    forecast: Forecast | None = None


Summarizer = Callable[[Document], Summary]


def executed(
    documents: Sequence[Document],
    summaries: Sequence[Summary],
    executor: Executor,
    check: StepCheck | None = None,
) -> list[Summary]:
    """Execute the programs of several documents together, which is faster than one by one."""
    drafted = [summary.drafts or (summary.program or Program(()),) for summary in summaries]
    pairs = zip(documents, drafted, strict=True)
    run = iter(execute([(one, doc.sentences) for doc, own in pairs for one in own], executor))
    finished = []
    for document, summary, own in zip(documents, summaries, drafted, strict=True):
        program, *_ = drafts = list(islice(run, len(own)))
        if summary.forecast:
            check = check or step_check(executor)
            program = chosen_program(drafts, document.sentences, summary.forecast, executor, check)
        finished.append(Summary(program.summary(document.sentences), program, summary.notes))
    return finished
