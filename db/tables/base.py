"""What the tables share."""

from datetime import UTC, datetime
from typing import Annotated, Any

from sqlalchemy import JSON, MetaData
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column


def now() -> datetime:
    """Return the time in UTC. It is stored without a zone, which SQLite could not keep."""
    return datetime.now(UTC).replace(tzinfo=None)


Id = Annotated[int, mapped_column(primary_key=True)]
Unique = Annotated[str, mapped_column(unique=True)]
Created = Annotated[datetime, mapped_column(default=now)]
JsonList = Annotated[list[Any], mapped_column(JSON(none_as_null=True))]
JsonObject = Annotated[dict[str, Any], mapped_column(JSON(none_as_null=True))]


WHOLLY = 0


class Hideable:
    """What is too large to add or delete in one short transaction, and so is hidden meanwhile.

    Readers see none of its documents or outputs from the id `hidden_from` on. If that is `WHOLLY`,
    they do not see the row itself.
    """

    hidden_from: Mapped[int | None]


class Base(DeclarativeBase):
    # SQLite can alter only those constraints that have names.
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
