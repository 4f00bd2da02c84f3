"""What the items of all studies that show the builder have in common."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from sqlalchemy.orm import Session

from db.repositories.steps import kept_arities
from db.tables.studies import StudyItemRow


@dataclass(frozen=True, slots=True)
class BuilderItem:
    """A document, and the modules to build on it with."""

    sentences: tuple[str, ...]
    fingerprint: str
    arities: dict[str, int]

    @classmethod
    def of(cls, row: StudyItemRow) -> Self:
        content = row.content
        shared = tuple(content["sentences"]), content["fingerprint"], content["arities"]
        return cls(*shared, **cls.own_fields(content))

    @staticmethod
    def own_fields(content: Mapping[str, Any]) -> dict[str, Any]:
        raise NotImplementedError


def modules_content(session: Session, fingerprint: str) -> dict[str, Any]:
    """Return the part of an item's content that names a module set which the workspace keeps."""
    return {"fingerprint": fingerprint, "arities": kept_arities(session, fingerprint)}
