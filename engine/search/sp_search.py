"""SP-Search (Saha et al. 2023): finds the program whose summary is closest to a given one."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

from engine.batching import batches_of
from engine.corpus.document import Document
from engine.errors import SumprogError
from engine.evidence.judges import load_judge
from engine.modules.backends.hardware import Hardware
from engine.modules.chat import ChatModule
from engine.modules.executor import Executor, as_executor
from engine.modules.interface import Module
from engine.modules.seq2seq import Seq2SeqModule
from engine.program.tree import NoSource, Program
from engine.search.frontier import Frontier
from engine.search.leaves import choose_leaves
from engine.search.moves import Move, Node
from engine.search.scoring import closeness
from engine.search.settings import SearchSettings
from engine.search.step_check import Made, StepCheck

ROOTS_COMPARED = 6
MIN_SENTENCES_AT_ONCE = 12
SENTENCES_OF_A_SHORT_SUMMARY = 6

# A tree for each summary sentence, or None for one with no source.
Roots = tuple[Node | None, ...]
# Hears how many summary sentences are done, and of how many.
OnSentences = Callable[[int, int], object]


def search(
    documents: Sequence[Document], executor: Executor | Iterable[Module], settings: SearchSettings
) -> list[list[Program]]:
    """Return each document's best programs for its reference, the best first."""
    if isinstance(documents, Document):
        raise SumprogError("A search takes a list of documents. Give [document].")
    executor = as_executor(executor)
    return checked_search(documents, executor, settings, step_check(executor, settings.check_steps))


def checked_search(
    documents: Sequence[Document],
    executor: Executor,
    settings: SearchSettings,
    check: StepCheck,
    on_sentences: OnSentences = lambda *_: None,
) -> list[list[Program]]:
    """Each height is one batch across the documents, unless their summaries are long.

    Those are searched in parts, before each of which `on_sentences` hears how far the work is.
    """
    arities = usable_arities(executor.arities, settings)
    if not all(document.reference and document.sentences for document in documents):
        raise SumprogError("A search needs a document and a summary to explain.")
    total = sum(len(document.reference) for document in documents)
    at_once = max(MIN_SENTENCES_AT_ONCE, SENTENCES_OF_A_SHORT_SUMMARY * len(documents))
    waiting = chain.from_iterable(_frontiers(document, settings, check) for document in documents)
    grown: list[Frontier] = []
    for frontiers in batches_of(waiting, at_once):
        if total > at_once:
            on_sentences(len(grown), total)
        _grow(frontiers, executor, arities, settings, check)
        grown += frontiers
    in_order = iter(grown)
    by_document = [list(islice(in_order, len(document.reference))) for document in documents]

    def chosen() -> list[list[Roots]]:
        return [_best_roots(group, settings) for group in by_document]

    check.settle(lambda: (step for best in chosen() for roots in best for step in _steps(roots)))
    return [
        [Program(tuple(root.tree if root else NoSource() for root in roots)) for roots in best]
        for best in chosen()
    ]


def usable_arities(arities: dict[str, int], settings: SearchSettings) -> dict[str, int]:
    if unknown := set(settings.without) - set(arities):
        raise SumprogError(
            f"There is no module '{min(unknown)}' to leave out. The set has {', '.join(arities)}."
        )
    return {name: arity for name, arity in arities.items() if name not in settings.without}


def step_check(executor: Executor, is_wanted: bool = True) -> StepCheck:
    """A module of someone's own may mean to write fragments, and needs no model of ours."""
    checked = {
        name: module.hardware
        for name, module in executor.modules.items()
        if is_wanted and isinstance(module, Seq2SeqModule | ChatModule)
    }
    hardware = next(iter(checked.values()), Hardware(device="cpu"))
    return StepCheck(checked, load_judge(device=hardware.device, threads=hardware.threads))


def _grow(
    frontiers: Sequence[Frontier],
    executor: Executor,
    arities: dict[str, int],
    settings: SearchSettings,
    check: StepCheck,
) -> None:
    for height in range(1, settings.max_height + 1):
        queues = _checked_queues(frontiers, height, arities, check)
        made = executor.candidates(move.request for queue in queues for move in queue)
        for frontier, queue in zip(frontiers, queues, strict=True):
            frontier.keep_improvements(queue, made)
    check.settle(lambda: _steps(root for own in frontiers for root in own.ranked_roots()[:1]))


def _checked_queues(
    frontiers: Sequence[Frontier], height: int, arities: dict[str, int], check: StepCheck
) -> list[list[Move]]:
    """Return each frontier's next moves, none of which builds on a false step."""
    queues: list[list[Move]] = []

    def inputs() -> Iterator[Made]:
        queues[:] = [frontier.best_moves(height, arities) for frontier in frontiers]
        return _steps(node for queue in queues for move in queue for node in move.operands)

    check.settle(inputs)
    return queues


def _steps(nodes: Iterable[Node | None]) -> Iterator[Made]:
    return (step for node in nodes if node for step in node.steps)


def _frontiers(
    document: Document, settings: SearchSettings, check: StepCheck
) -> Iterator[Frontier]:
    chosen = choose_leaves(document.sentences, document.reference, settings)
    for target, chances in zip(document.reference, chosen, strict=True):
        yield Frontier(target, document.sentences, chances, settings, check)


def _best_roots(frontiers: Sequence[Frontier], settings: SearchSettings) -> list[Roots]:
    """Choose one tree a sentence, by beam search over the sentences."""

    def merit(choice: Roots) -> float:
        roots = [root for root in choice if root]
        if settings.roots_for == "sentence":
            return sum(root.score for root in roots)
        # In the whole summary, a tree earns nothing for words that an earlier one has given.
        summary = " ".join(root.text for root in roots)
        target = " ".join(frontier.target for frontier in frontiers)
        steps = sum(len(root.steps) for root in roots)
        cost = settings.min_gain * steps / len(frontiers)
        return closeness(settings.metric, summary, target) - cost

    width = max(settings.programs, ROOTS_COMPARED)
    choices: list[Roots] = [()]
    for frontier in frontiers:
        ranked: Roots = tuple(frontier.ranked_roots()[:width]) or (None,)
        longer = [(*roots, root) for roots in choices for root in ranked]
        choices = sorted(longer, key=merit, reverse=True)[:width]
    return choices[: settings.programs]
