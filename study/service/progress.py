"""How much of what a study asks for has come in."""

from collections import Counter
from typing import Any, NamedTuple

from engine.wording import counted
from study.core.protocol import SharedItemsProtocol
from study.core.records import FINISHED, Records
from study.service.kinds import KINDS, records_of
from study.workspace.workspace import Workspace


class StudyProgress(NamedTuple):
    """`share` is None for a study that takes any number of people."""

    share: float | None
    text: str


def study_progress(workspace: Workspace, study: str) -> StudyProgress:
    return progress_of(records_of(workspace, study))


def progress_of(records: Records[Any]) -> StudyProgress:
    protocol, each = records.protocol, records.protocol.people_per_item
    if not isinstance(protocol, SharedItemsProtocol):
        done = list(records.statuses.values()).count(FINISHED)
        if each is None:
            return StudyProgress(None, f"Finished: {done:,}. The study takes any number of people.")
        return StudyProgress(
            min(done / each, 1), f"Finished: {done:,} of {counted(each, 'place')}."
        )
    answers = Counter(item.id for _, task, item in records.responses() if task.answer)
    done, wanted = sum(min(n, each) for n in answers.values()), each * len(records.items)
    text = f"Answered: {done:,} of {wanted:,} ({counted(len(records.items), 'item')} × {each})."
    note = KINDS[protocol.kind].progress_note(records)
    return StudyProgress(done / wanted, f"{text} {note}".rstrip())
