"""Work for the model worker."""

from sqlalchemy import Index
from sqlalchemy.orm import Mapped

from db.tables.base import Base, Created, Id, JsonObject, Unique


class JobRow(Base):
    """Model work for the worker. `key` hashes the kind and payload, so no job is queued twice.

    Only a job over a whole corpus reports `done`, `total` and `seconds_left`.
    """

    __tablename__ = "jobs"
    __table_args__ = (Index(None, "state", "priority", "id"),)

    id: Mapped[Id]
    key: Mapped[Unique]
    kind: Mapped[str]
    payload: Mapped[JsonObject]
    priority: Mapped[int]
    state: Mapped[str]
    result: Mapped[JsonObject | None]
    error: Mapped[str | None]
    done: Mapped[int | None]
    total: Mapped[int | None]
    seconds_left: Mapped[float | None]
    created_at: Mapped[Created]
