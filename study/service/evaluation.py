"""A run's scores, with what the raters of studies made of its steps."""

from dataclasses import asdict
from typing import Any

from study.kinds.faithfulness.adjudication import steps_rated_in
from study.kinds.faithfulness.flag_agreement import flag_agreement
from study.runs.evaluation import SEED, figures_of, measure
from study.workspace.workspace import Workspace


def evaluate(
    workspace: Workspace,
    run: str,
    *,
    against: str | None = None,
    factuality: str | None = None,
    gold: str | None = None,
    limit: int | None = None,
    seed: int = SEED,
) -> dict[str, Any]:
    """Return a run's mean ROUGE and length, with 95% intervals and a signature.

    `against` names a run to test the differences from, on the documents that both have.
    `factuality`, `document` or `reference`, adds the stored NLI scores, and how far the flagged
    steps are those that the raters of faithfulness studies call non-factual.
    `gold` names a run of right programs, and adds `leaf_f1`, `module_match` and `exact_match`. All
    figures are then of the documents that it has.
    `limit` keeps only the run's first summaries.
    """
    with workspace.database.read() as session:
        ours = measure(session, run, factuality, gold, limit)
        other = against if against != run else None
        theirs = measure(session, other, factuality, gold, limit) if other else None
    result = figures_of(ours, theirs, seed)
    if "steps" in result and (raters := flag_agreement(workspace, steps_rated_in(workspace, run))):
        result["raters"] = asdict(raters)
    return result
