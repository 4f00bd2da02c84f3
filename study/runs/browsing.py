"""Reads what a workspace holds."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy.orm import Session

from db.repositories import corpora, names, runs
from db.repositories.runs import Output
from db.tables.runs import CorpusRow, RunRow
from engine.errors import SumprogError
from engine.summarizers.catalog import SYSTEMS
from study.workspace.workspace import Workspace


@dataclass(frozen=True, slots=True)
class RunInfo:
    name: str
    corpus: str
    corpus_note: str
    system: str
    settings: dict[str, Any]
    fingerprint: str | None
    summaries: int
    source: str | None = None

    @property
    def explains(self) -> str | None:
        """The run whose summaries this one's programs reconstruct, by search or by hand."""
        return self.source if self.system in runs.EXPLAINING_SYSTEMS else None

    @property
    def is_made_by_modules(self) -> bool:
        """A run that was imported has no module set, but may say what system made it."""
        if self.fingerprint or self.system in runs.EXPLAINING_SYSTEMS:
            return True
        return self.system in SYSTEMS and SYSTEMS[self.system].runs_modules


def list_corpora(workspace: Workspace) -> dict[str, int]:
    """Return each corpus's number of documents."""
    with workspace.database.read() as session:
        rows = names.every(session, CorpusRow)
        return {row.name: corpora.count_documents(session, row.id) for row in rows}


def list_runs(workspace: Workspace) -> list[RunInfo]:
    with workspace.database.read() as session:
        return [_info(session, row) for row in names.every(session, RunRow)]


def run_info(workspace: Workspace, run: str) -> RunInfo:
    with workspace.database.read() as session:
        return _info(session, names.get(session, RunRow, run))


def read_run(workspace: Workspace, run: str) -> list[Output]:
    with workspace.database.read() as session:
        return list(runs.outputs(session, names.get(session, RunRow, run).id))


def read_output(workspace: Workspace, run: str, document_id: str) -> Output:
    with workspace.database.read() as session:
        run_id = names.get(session, RunRow, run).id
        if output := runs.output_for(session, run_id, document_id):
            return output
        if error := runs.failures(session, run_id).get(document_id):
            raise SumprogError(f"The run '{run}' failed on '{document_id}': {error}")
    raise SumprogError(
        f"The run '{run}' has no document '{document_id}'. `sumprog export run` lists its ids."
    )


def _info(session: Session, row: RunRow) -> RunInfo:
    corpus, summaries = row.corpus, runs.count_summaries(session, row.id)
    source = row.source.name if row.source else None
    return RunInfo(
        row.name,
        corpus.name,
        corpus.note,
        row.system,
        row.settings,
        row.fingerprint,
        summaries,
        source,
    )
