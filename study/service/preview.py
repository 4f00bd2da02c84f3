"""A study tried out in a throwaway workspace, so that the real one stores nothing of it."""

import shutil
import tempfile
import weakref
from pathlib import Path

from db.repositories import studies
from db.tables.base import now
from db.tables.studies import ParticipantRow, StudyItemRow
from study.core.records import COMMENTS, CONSENT, FINISHED
from study.service.kinds import KINDS
from study.service.lifecycle import Plan, store_plan
from study.service.participants import add_people
from study.workspace.workspace import Workspace

PLACES_IN_A_BLOCK = 4


class Preview:
    """One participant's path through the real screens. `arms` maps each arm to a place in it."""

    def __init__(self, plan: Plan) -> None:
        folder = tempfile.mkdtemp(prefix="sumprog-preview-")
        self.workspace = Workspace(Path(folder) / "preview.db")
        self.close = weakref.finalize(self, _remove, self.workspace, folder)
        # No worker serves this workspace, so a module's output would never come.
        self.hides_outputs = bool(getattr(plan.protocol, "show_outputs", False))
        changes = {"name": "preview"} | ({"show_outputs": False} if self.hides_outputs else {})
        self.protocol = plan.protocol.model_copy(update=changes)
        items = [
            StudyItemRow(document=item.document, role=item.role, content=item.content)
            for item in plan.items
        ]
        with self.workspace.database.write() as session:
            study = store_plan(session, Plan(self.protocol, items))
            [self.participant] = add_people(session, study, 1)
        self.arm: str | None = None
        arm_of = KINDS[self.protocol.kind].arm
        self.arms = {
            arm: place
            for place in range(PLACES_IN_A_BLOCK)
            if (arm := arm_of(self.protocol, ParticipantRow(place=place)))
        }

    def restart(self, arm: str | None = None) -> None:
        with self.workspace.database.write() as session:
            studies.delete_work_of(session, self.participant.id)
            person = session.get_one(ParticipantRow, self.participant.id)
            person.outcome = person.revisiting = None
            person.place = self.arms.get(arm or "")
        self.arm = arm

    def pass_over(self) -> None:
        """Go to the next screen without answering this one."""
        with self.workspace.database.write() as session:
            person = session.get_one(ParticipantRow, self.participant.id)
            if task := studies.last_task(session, person.id):
                task.finished_at, person.revisiting = now(), None
                if task.phase == CONSENT:
                    person.consented_at = now()
                if task.phase == COMMENTS:
                    person.outcome = FINISHED


def _remove(workspace: Workspace, folder: str) -> None:
    workspace.database.close()
    shutil.rmtree(folder, ignore_errors=True)
