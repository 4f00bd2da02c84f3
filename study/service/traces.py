"""What is left of people's words in a workspace's files once their rows are deleted."""

from db.database import StorageError
from db.purging import purge, upgrade_copies
from db.tables.drafts import ActionRow
from db.tables.jobs import JobRow
from db.tables.runs import StepRow
from db.tables.studies import EventRow, ParticipantRow, RulingRow, TaskRow
from study.workspace.workspace import Workspace

WITH_PEOPLES_WORDS = (ParticipantRow, TaskRow, EventRow, ActionRow, RulingRow, JobRow)


def remove_traces(workspace: Workspace, remedy: str, with_steps: bool = False) -> None:
    """The step store can be large, so it is written anew only when asked."""
    tables = (*WITH_PEOPLES_WORDS, StepRow) if with_steps else WITH_PEOPLES_WORDS
    try:
        purge(workspace.database, [table.__tablename__ for table in tables])
    except StorageError as error:
        raise StorageError(f"The rows are deleted. {error} {remedy}") from None


def what_erasure_leaves(workspace: Workspace) -> str:
    told = "Earlier backups, exports and gold runs still hold their answers."
    if copies := ", ".join(map(str, upgrade_copies(workspace.database))):
        told += f" So may those made before upgrades, until you delete them: {copies}"
    return told
