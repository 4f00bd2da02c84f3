"""Settling raters' disagreements, and handing people's verdicts on facts to other reports."""

from collections.abc import Mapping

from db.repositories import names, studies
from db.tables.studies import RulingRow, StudyRow
from engine.errors import SumprogError
from study.builder.typed_text import storable_text
from study.core.records import records_as
from study.kinds.faithfulness.protocol import FaithfulnessProtocol
from study.kinds.faithfulness.ratings import RatedStep, label_title, rated_steps
from study.workspace.workspace import Workspace


def disputes(workspace: Workspace, study: str) -> list[RatedStep]:
    """Return the steps on which raters differ, settled or not, and any other that has a ruling."""
    steps = rated_steps(records_as(workspace, study, FaithfulnessProtocol))
    return [step for step in steps if step.contested]


def adjudicate(
    workspace: Workspace, study: str, item_id: int, marks: Mapping[str, bool], note: str = ""
) -> None:
    """Settle a step's disputed marks, in place of any earlier ruling. No rating changes."""
    step = next((step for step in disputes(workspace, study) if step.item_id == item_id), None)
    if step is None:
        raise SumprogError("The raters do not disagree on that step.")
    if open_labels := [label_title(label) for label in step.contested if label not in marks]:
        raise SumprogError(f"Decide on “{'” and “'.join(open_labels)}” too.")
    ruled, note = {label: bool(marks[label]) for label in step.contested}, storable_text(note)
    with workspace.database.write() as session:
        row = names.get(session, StudyRow, study)
        session.merge(RulingRow(item_id=item_id, marks=ruled, note=note))
        studies.log(session, row, "adjudicated", output=step.output, marks=ruled, note=note)


def steps_rated_in(workspace: Workspace, run: str) -> list[RatedStep]:
    """Return a run's steps from people's faithfulness studies. Two may each have one step."""
    with workspace.database.read() as session:
        rows = [row for row in names.every(session, StudyRow) if not row.taken_by]
    return [
        step
        for row in rows
        if row.kind == "faithfulness" and run in row.protocol["runs"]
        for step in rated_steps(records_as(workspace, row.name, FaithfulnessProtocol))
        if step.run == run
    ]
