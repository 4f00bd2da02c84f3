"""Holds what an import has read in a temporary file, so that memory stays flat."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO, Any, Generic, TypeVar

from engine.errors import SumprogError

Item = TypeVar("Item")


class Spool(Generic[Item]):
    """Is added to, and then read once."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._batches, self.count = file, 0, 0

    def add(self, batch: list[Item]) -> None:
        pickle.dump(batch, self._file)
        self._batches += 1
        self.count += len(batch)

    def __iter__(self) -> Iterator[Item]:
        self._file.seek(0)
        for _ in range(self._batches):
            yield from pickle.load(self._file)


@contextmanager
def spooling() -> Iterator[Spool[Any]]:
    try:
        with TemporaryFile() as file:
            yield Spool(file)
    except OSError as error:
        raise SumprogError(
            f"Cannot use the temporary folder: {error.strerror}. Nothing was imported."
        ) from None
