"""A model takes its own copy of a study, so its answers cannot mix with people's."""

from itertools import count
from typing import Any

from pydantic import Field
from sqlalchemy.orm import Session

from db.repositories import names, studies
from db.tables.studies import StudyItemRow, StudyRow
from engine.errors import SumprogError
from engine.modules.backends.endpoint import Address, Temperature
from engine.summarizers.llm import MAX_REPLY_TOKENS
from engine.validation import Settings
from study.core.protocol import ENDINGS
from study.service.kinds import KINDS, protocol_of
from study.service.lifecycle import Plan, store_plan

# What people see of the items does not depend on these.
_RECRUITING = {"name", "participants", "open_link", "consent", "abandon_after_minutes"} | {
    f"{ending}_{way}" for ending in ENDINGS for way in ("code", "url")
}
_MODEL_CHARACTERS = 40


class ModelSettings(Settings):
    """Each of these gets a copy of its own."""

    endpoint: Address
    model: str = Field(min_length=1, max_length=200, pattern=r"^[^\p{C}]+$")
    temperature: Temperature = 0.0
    max_tokens: int = Field(default=MAX_REPLY_TOKENS, ge=8)


def copy_for(session: Session, study: str, settings: ModelSettings) -> StudyRow:
    """Return the copy that this model has begun, or else a new one."""
    original = names.get(session, StudyRow, study)
    if original.taken_by:
        raise SumprogError(
            f"'{study}' is a model's copy of a study. Name '{original.taken_by['study']}' instead."
        )
    if KINDS[original.kind].for_models is None:
        taken = ", ".join(name for name, kind in KINDS.items() if kind.for_models)
        raise SumprogError(f"A model cannot take '{study}'. It takes these kinds: {taken}.")
    taken_by = {"study": study, **settings.model_dump()}
    for copy in copies_of(session, original):
        if copy.taken_by == taken_by:
            return copy
    changes = {"name": _free_name(session, study, settings.model), "open_link": False}
    items = [
        StudyItemRow(output_id=it.output_id, document=it.document, role=it.role, content=it.content)
        for it in studies.items_of(session, original.id)
    ]
    copy = store_plan(session, Plan(protocol_of(original).model_copy(update=changes), items))
    copy.taken_by = taken_by
    return copy


def copies_of(session: Session, original: StudyRow) -> list[StudyRow]:
    """A copy that was made before the study was revised is of another study."""
    return [
        row
        for row in names.every(session, StudyRow)
        if row.taken_by and row.taken_by["study"] == original.name
        if _substance(session, row) == _substance(session, original)
    ]


def original_of(session: Session, copy: StudyRow) -> StudyRow | None:
    row = names.find(session, StudyRow, copy.taken_by["study"]) if copy.taken_by else None
    return row if row and _substance(session, row) == _substance(session, copy) else None


def _substance(session: Session, study: StudyRow) -> list[Any]:
    items = studies.items_of(session, study.id)
    shown = [(item.document, item.role, item.content) for item in items]
    return [protocol_of(study).model_dump(exclude=_RECRUITING), shown]


def _free_name(session: Session, study: str, model: str) -> str:
    ending = f"-by-{model.rstrip('/').rpartition('/')[2][:_MODEL_CHARACTERS]}"
    endings = (ending if number == 1 else f"{ending}-{number}" for number in count(1))
    wanted = (study[: names.MAX_NAME_CHARACTERS - len(end)] + end for end in endings)
    return next(name for name in wanted if not names.find(session, StudyRow, name))
