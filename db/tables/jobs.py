"""Work for the model worker."""

from sqlalchemy import Index
from sqlalchemy.orm import Mapped

from db.tables.base import Base, Created, Id, JsonObject, Unique


class JobRow(Base):
    """Model work for the worker. `key` hashes the kind and payload, so no job is queued twice."""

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
    created_at: Mapped[Created]
