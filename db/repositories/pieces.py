"""Cuts long work into short transactions, so that a participant's save never waits for it."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from sqlalchemy.orm import Session

from db.database import Database

Item = TypeVar("Item")

ROWS_PER_PIECE = 100
CHARACTERS_PER_PIECE = 500_000


def pieces_of(items: Iterable[Item], characters: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Yield as many rows at a time as take a few hundredths of a second to write."""
    piece: list[Item] = []
    size = 0
    for item in items:
        size += (own := characters(item))
        if piece and (len(piece) == ROWS_PER_PIECE or size > CHARACTERS_PER_PIECE):
            yield piece
            piece, size = [], own
        piece.append(item)
    if piece:
        yield piece


class PacedWriter:
    """Leaves the lock free for as long as it last held it.

    SQLite has no queue. Those who wait try again now and then, and would miss a short gap.
    """

    def __init__(self, database: Database) -> None:
        self.database, self._rests_until = database, 0.0

    @contextmanager
    def write(self) -> Iterator[Session]:
        time.sleep(max(self._rests_until - time.monotonic(), 0))
        with self.database.write() as session:
            session.connection()  # Waiting for the lock is not holding it.
            started = time.monotonic()
            yield session
        self._rests_until = 2 * time.monotonic() - started
