"""Checks a run's facts with an NLI model, saving each document as it finishes."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from sqlalchemy.orm import Session

from db.repositories import entailments, names, runs, verdicts
from db.repositories.runs import Output
from db.repositories.verdicts import DOCUMENT, REFERENCE, STEPS, TARGET
from db.tables.runs import RunRow
from engine.corpus.document import Document
from engine.errors import SumprogError
from engine.evidence import steps, support
from engine.evidence.entailment import DEFAULT_MODEL, Entails
from engine.evidence.judges import load_judge
from engine.evidence.steps import check_steps
from engine.evidence.support import check_sentences
from engine.outcomes import Outcome, attempt
from engine.program.graph import program_graph
from study.runs.fill import OnProgress, Pending, Progress, fill_run
from study.workspace.workspace import Workspace

KINDS = (STEPS, DOCUMENT, REFERENCE)

# The id of a summary, and its scores by kind.
_Scored = tuple[int, dict[str, list[Any]]]


def score_factuality(
    workspace: Workspace,
    run: str,
    kinds: Sequence[str] = (STEPS, DOCUMENT),
    *,
    model: str = DEFAULT_MODEL,
    limit: int | None = None,
    device: str = "auto",
    on_progress: OnProgress = lambda _: None,
) -> Progress:
    """Score the `steps` by their inputs, and each summary by its `document` or its `reference`.

    With the document, the sentences that a searched program explains are checked too.
    Called again, it does only what is missing, and loads no model if nothing is.
    """
    if unknown := set(kinds) - set(KINDS):
        raise SumprogError(f"Cannot score '{min(unknown)}'. Use any of: {', '.join(KINDS)}.")
    signature = signature_of(model)
    with workspace.database.read() as session:
        row = names.get(session, RunRow, run)
        if DOCUMENT in kinds and row.system == runs.SEARCH_SYSTEM:
            kinds = [TARGET, *kinds]
        wanted = entailments.missing(session, row.id, kinds, signature, limit)
    waiting = [output_id for output_id, missing in wanted.items() if missing]
    outputs: dict[str, Output] = {}

    def unscored() -> Iterator[Document]:
        for output_id in waiting:
            with workspace.database.read() as session:
                names.check_not_deleted(session, row)
                output = runs.output_by_id(session, output_id)
            outputs[output.document.id] = output
            yield output.document

    def score(entails: Entails, batch: Sequence[Document]) -> list[_Scored]:
        return [
            (output.id, {kind: check(output, kind, entails) for kind in wanted[output.id]})
            for output in (outputs.pop(document.id) for document in batch)
        ]

    def work(documents: Iterator[Document]) -> Iterator[list[Outcome[_Scored]]]:
        entails = load_judge(model, device)
        for document in documents:
            yield attempt([document], partial(score, entails))

    def save(session: Session, _: RunRow, batch: Sequence[_Scored | None]) -> None:
        for output_id, scores in filter(None, batch):
            verdicts.save(session, output_id, signature, scores)

    pending = Pending(unscored(), len(waiting), len(wanted))
    return fill_run(
        workspace, row, pending, work, lambda _, outcome: outcome.result, save, on_progress
    )


def signature_of(model: str) -> str:
    return f"nli:{model}|threshold:{steps.THRESHOLD}|support:{support.METHOD}"


def check(output: Output, kind: str, entails: Entails) -> list[Any]:
    document = output.document
    if kind == STEPS:
        nodes = program_graph(output.program, document.sentences) if output.program else []
        return check_steps(nodes, entails)
    source = document.reference if kind == REFERENCE else document.sentences
    sentences = output.target if kind == TARGET else output.summary
    return check_sentences(sentences, source, entails) if source else []
