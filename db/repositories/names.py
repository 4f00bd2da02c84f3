"""Look-ups of corpora, runs and studies by the name that the user gave."""

import secrets
from typing import TypeVar

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from db.tables.base import WHOLLY
from db.tables.runs import CorpusRow, RunRow
from db.tables.studies import StudyRow
from engine.errors import SumprogError

Named = TypeVar("Named", CorpusRow, RunRow, StudyRow)

MAX_NAME_CHARACTERS = 100
_NOUNS = {CorpusRow: "corpus", RunRow: "run", StudyRow: "study"}


def find(session: Session, table: type[Named], name: str) -> Named | None:
    return session.scalar(select(table).where(table.name == name))


def get(session: Session, table: type[Named], name: str) -> Named:
    if row := find(session, table, name):
        return row
    names = ", ".join(row.name for row in every(session, table))
    hint = f"The workspace has: {names}." if names else "The workspace has none yet."
    raise SumprogError(f"There is no {_NOUNS[table]} named '{name}'. {hint}")


def every(session: Session, table: type[Named]) -> list[Named]:
    return list(session.scalars(select(table).where(_is_shown(table)).order_by(table.id)))


def hide(row: CorpusRow | RunRow | StudyRow) -> None:
    """Free its name for others, by giving it one that `check` would refuse."""
    row.name, row.hidden_from = f"\n{secrets.token_hex(16)}", WHOLLY


def check(table: type[CorpusRow | RunRow | StudyRow], name: str) -> None:
    if not name.strip() or len(name) > MAX_NAME_CHARACTERS or not name.isprintable():
        raise SumprogError(
            f"A {_NOUNS[table]} needs a name of 1 to {MAX_NAME_CHARACTERS} characters."
        )


def check_free(session: Session, table: type[Named], name: str) -> None:
    check(table, name)
    if find(session, table, name):
        raise SumprogError(
            f"There is already a {_NOUNS[table]} named '{name}'. Choose another name."
        )


def add(session: Session, row: Named) -> Named:
    check_free(session, type(row), row.name)
    session.add(row)
    session.flush()
    return row


def check_not_deleted(session: Session, row: CorpusRow | RunRow) -> None:
    """Long work checks this in each transaction: SQLite gives a deleted row's id to the next."""
    table = type(row)
    query = select(table.created_at).where(table.id == row.id, _is_shown(table))
    if session.scalar(query) != row.created_at:
        noun = _NOUNS[table]
        raise SumprogError(f"The {noun} '{row.name}' was deleted while this command worked on it.")


def _is_shown(table: type[CorpusRow | RunRow | StudyRow]) -> ColumnElement[bool]:
    return table.hidden_from.is_distinct_from(WHOLLY)
