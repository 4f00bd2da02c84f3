"""Scores runs against their corpus's references."""

from typing import Any

from db.repositories import names, runs
from db.tables.runs import RunRow
from engine.errors import SumprogError
from engine.metrics.rouge import SIGNATURE, mean_scores
from study.workspace.workspace import Workspace


def evaluate(workspace: Workspace, run: str) -> dict[str, Any]:
    """Return mean ROUGE, the numbers of scored and of failed documents, and a signature."""
    with workspace.database.read() as session:
        row = names.get(session, RunRow, run)
        scores = list(runs.scores_by_document(session, row.id).values())
        failed = len(runs.failures(session, row.id))
    if not scores:
        raise SumprogError(f"The run '{run}' has no summary of a document with a reference.")
    signature = f"{SIGNATURE}|modules:{row.fingerprint or 'none'}"
    return mean_scores(scores) | {
        "documents": len(scores),
        "failed": failed,
        "signature": signature,
    }
