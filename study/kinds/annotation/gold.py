"""Ruling on the trees where people differ, and making a run of the result."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy.orm import Session

from db.repositories import corpora, names, new_outputs, runs, studies, summaries
from db.repositories.additions import adding
from db.repositories.new_outputs import NewOutput
from db.tables.runs import CorpusRow, RunRow
from db.tables.studies import RulingRow, StudyRow
from engine.errors import SumprogError
from engine.evidence.sources import summary_sources
from engine.program.notation import format_program
from engine.program.serial import program_to_json
from engine.program.tree import Program
from engine.wording import counted
from study.builder.typed_text import storable_text
from study.core.records import records_as
from study.kinds.annotation.answers import Annotated, read_annotated
from study.kinds.annotation.protocol import AnnotationProtocol
from study.workspace.workspace import Workspace


class GoldCounts(NamedTuple):
    """Documents: `short` of the `gold` ones have fewer people than the study asks for."""

    gold: int
    short: int
    unsettled: int
    unanswered: int

    def __str__(self) -> str:
        told = f"{counted(self.gold, 'document')} with a gold program"
        told += f" ({self.short:,} by fewer people than planned)" if self.short else ""
        return f"{told}, {self.unsettled:,} awaiting a ruling, {self.unanswered:,} unanswered."


def count_gold(annotated: list[Annotated], protocol: AnnotationProtocol) -> GoldCounts:
    done = [summary for summary in annotated if summary.gold]
    return GoldCounts(
        len(done),
        sum(len(summary.programs) < protocol.people_per_item for summary in done),
        sum(bool(summary.unsettled) for summary in annotated),
        sum(not summary.programs for summary in annotated),
    )


def annotated_in(workspace: Workspace, study: str) -> list[Annotated]:
    return read_annotated(records_as(workspace, study, AnnotationProtocol))


def rule(
    workspace: Workspace, study: str, item_id: int, chosen: Mapping[int, str], note: str = ""
) -> None:
    """`chosen` says whose tree stands, by zero-based sentence. No one's own program changes.

    A sentence that it leaves out keeps its earlier ruling.
    """
    summary = {found.item_id: found for found in annotated_in(workspace, study)}.get(item_id)
    if summary is None or not summary.contested:
        raise SumprogError("The annotators do not differ on that document.")
    trees = summary.ruling | {
        at: summary.programs[chosen[at]].trees[at]
        for at in summary.contested
        if chosen.get(at) in summary.programs
    }
    if missing := [at for at in summary.disputed if at not in trees]:
        raise SumprogError(f"Choose a tree for {' and '.join(f'S{at + 1}' for at in missing)} too.")
    ruled, note = Program(tuple(trees.values())), storable_text(note)
    marks = dict(zip(map(str, trees), program_to_json(ruled), strict=True))
    detail = {"sentences": [at + 1 for at in trees], "trees": format_program(ruled), "note": note}
    with workspace.database.write() as session:
        row = names.get(session, StudyRow, study)
        session.merge(RulingRow(item_id=item_id, marks=marks, note=note))
        studies.log(session, row, "adjudicated", document=summary.document, **detail)


def make_gold_run(workspace: Workspace, study: str, run: str) -> GoldCounts:
    """Add a run of the programs that are agreed or ruled on. Later answers do not change it."""
    records = records_as(workspace, study, AnnotationProtocol)
    protocol, annotated = records.protocol, read_annotated(records)
    if not (counts := count_gold(annotated, protocol)).gold:
        raise SumprogError(f"The study '{study}' has nothing to make a run of yet: {counts}")
    row = RunRow(name=run, system=runs.GOLD_SYSTEM, settings={"study": study})
    row.settings |= {"built_with": annotated[0].item.fingerprint}
    row.settings |= {"started_from": protocol.start_from} if protocol.start_from else {}
    with adding(workspace.database) as addition:
        with workspace.database.read() as session:
            if protocol.run:
                corpus = names.get(session, RunRow, protocol.run).corpus
            else:
                corpus = names.get(session, CorpusRow, protocol.corpus)
            row.corpus_id = addition.extend(corpus).id
            if author := annotated[0].item.author:
                row.source_id = addition.extend(names.get(session, RunRow, author)).id
            outputs = [
                _output(session, row, summary, program)
                for summary in annotated
                if (program := summary.gold)
            ]
        addition.create(row)
        addition.add_outputs((row, output) for output in outputs)
        with addition.showing() as session:
            logged = names.get(session, StudyRow, study)
            studies.log(session, logged, "run made", run=run, documents=counts.gold)
    return counts


def _output(session: Session, run: RunRow, summary: Annotated, program: Program) -> NewOutput:
    [document] = corpora.documents_by_key(session, run.corpus_id, [summary.document]).values()
    target: Sequence[str] = document.reference
    if run.source_id:
        target = summaries.of_documents(session, run.source_id, [document.id]).get(document.id, ())
    text = program.summary(summary.item.sentences)
    sources = summary_sources(text, summary.item.sentences, program)
    return new_outputs.prepare(document, text, [program], target=target, sources=sources)
