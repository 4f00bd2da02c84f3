"""What people told the researchers: comments, and their reasons for skipping."""

from typing import NamedTuple

from study.core.records import COMMENTS, label_of
from study.service.kinds import records_of
from study.workspace.workspace import Workspace


class Remark(NamedTuple):
    who: str
    about: str
    kind: str
    text: str


def list_remarks(workspace: Workspace, study: str) -> list[Remark]:
    records, remarks = records_of(workspace, study), []
    for person in records.participants:
        who = label_of(person) + " (excluded)" * (person.exclusion is not None)
        for task in records.tasks[person.id]:
            about = records.items[task.item_id].document if task.item_id else f"The {task.phase}"
            said = {"Comment": task.comment, "Skipped": task.skip_reason}
            if task.phase == COMMENTS:
                about, said = "The study", {"Comment": (task.answer or {}).get("comment")}
            remarks += [Remark(who, about, kind, text) for kind, text in said.items() if text]
    return remarks
