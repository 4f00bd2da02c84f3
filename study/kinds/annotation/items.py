"""The summaries that people are to explain, each with its document."""

import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy.orm import Session

from db.repositories import corpora, names, runs
from db.repositories.steps import keep_module_set
from db.tables.runs import CorpusRow, RunRow
from db.tables.studies import StudyItemRow
from engine.corpus.document import Document
from engine.errors import SumprogError
from engine.modules.module_set import load_module_set
from engine.program.serial import program_from_json, program_to_json
from engine.program.tree import Program
from engine.search.settings import DEFAULT_PRESET, PRESET_MODULES
from study.core.builder_item import BuilderItem, modules_content
from study.core.sampling import check_listed
from study.kinds.annotation.protocol import AnnotationProtocol
from study.workspace.workspace import Workspace

DOCUMENTS_PER_READ = 500


@dataclass(frozen=True, slots=True)
class AnnotationItem(BuilderItem):
    """`author` is the run that wrote the `targets`, or None if they are the reference."""

    targets: tuple[str, ...]
    author: str | None
    start: Program | None

    @staticmethod
    def own_fields(content: Mapping[str, Any]) -> dict[str, Any]:
        start = content["start"] and program_from_json(content["start"])
        return {"targets": tuple(content["targets"]), "author": content["author"], "start": start}


class _Summary(NamedTuple):
    document: Document
    sentences: tuple[str, ...]
    output_id: int | None = None
    start: Program | None = None


def choose_items(workspace: Workspace, protocol: AnnotationProtocol) -> list[StudyItemRow]:
    with workspace.database.read() as session:
        run = names.get(session, RunRow, protocol.run) if protocol.run else None
        start = names.get(session, RunRow, protocol.start_from) if protocol.start_from else None
        summaries = _summaries(session, run) if run else _references(session, protocol.corpus)
        wanted = set(protocol.documents)
        found = [summary for summary in summaries if not wanted or summary.document.id in wanted]
        check_listed(protocol, {summary.document.id for summary in found}, _subject(protocol))
        found = _with_programs(session, found, start) if start else found
        author = run.source if run and run.system in runs.EXPLAINING_SYSTEMS else run
        fingerprint = next(
            (row.fingerprint for row in (start, run) if row and row.fingerprint), None
        )
        shared = {"author": author and author.name}
    if len(found) < (needed := protocol.test_documents or 1):
        raise SumprogError(
            f"{_subject(protocol)} has {len(found)} summaries to explain, and the study needs "
            f"{needed}. Use fewer documents, or give it more."
        )
    if protocol.test_documents:
        found = random.Random(protocol.seed).sample(found, needed)
    modules = _modules(workspace, fingerprint)
    return [
        StudyItemRow(
            output_id=summary.output_id,
            document=summary.document.id,
            role="summary",
            content={"sentences": [*summary.document.sentences], "targets": [*summary.sentences]}
            | {"start": summary.start and program_to_json(summary.start), **shared, **modules},
        )
        for summary in found
    ]


def _subject(protocol: AnnotationProtocol) -> str:
    return f"The run '{protocol.run}'" if protocol.run else f"The corpus '{protocol.corpus}'"


def _summaries(session: Session, run: RunRow) -> Iterator[_Summary]:
    for output in runs.outputs(session, run.id):
        if sentences := tuple(filter(None, output.target or output.summary)):
            yield _Summary(output.document, sentences, output.id)


def _references(session: Session, corpus: str) -> Iterator[_Summary]:
    corpus_id, after = names.get(session, CorpusRow, corpus).id, 0
    while page := corpora.documents_after(session, corpus_id, after, DOCUMENTS_PER_READ):
        documents = map(corpora.as_document, page)
        yield from (_Summary(found, found.reference) for found in documents if found.reference)
        after = page[-1].id


def _with_programs(session: Session, summaries: list[_Summary], run: RunRow) -> list[_Summary]:
    """Keep the summaries that the run has a program for."""
    programs = {
        (output.document, output.target or output.summary): output
        for output in runs.outputs(session, run.id)
        if output.program
    }
    started = [
        summary._replace(output_id=summary.output_id or output.id, start=output.program)
        for summary in summaries
        if (output := programs.get((summary.document, summary.sentences)))
    ]
    if summaries and not started:
        raise SumprogError(
            f"The run '{run.name}' has no program for any of these summaries, so nobody could "
            "start from it. Name a search for the same sentences: see `sumprog search --target`."
        )
    return started


def _modules(workspace: Workspace, fingerprint: str | None) -> dict[str, object]:
    """With no run's modules to use, the workspace keeps the default ones for the study."""
    with workspace.database.write() as session:
        if fingerprint is None:
            fingerprint = keep_module_set(session, load_module_set(PRESET_MODULES[DEFAULT_PRESET]))
        return modules_content(session, fingerprint)
