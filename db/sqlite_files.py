"""A SQLite file as it lies on its disk: whether it can be written, and how to read it if not."""

import os
import sqlite3
from pathlib import Path


def beside(path: Path, ending: str) -> Path:
    return path.with_name(path.name + ending)


def is_empty(path: Path) -> bool:
    return path.is_file() and path.stat().st_size <= 1  # SQLite takes one byte for none.


def read_only_part(path: Path) -> Path | None:
    """Return the file or the folder that this process cannot write to, if either is so."""
    nearest = next(folder for folder in path.absolute().parents if folder.exists())
    for part in (nearest, path, beside(path, "-wal")):
        if part.exists() and not os.access(part, os.W_OK):
            return part
    return None


def connect_to_read(path: Path) -> sqlite3.Connection:
    """Reading in WAL mode makes files beside the database, unless it is said to be immutable.

    With no log there, no one has it open and all that was committed is in the file itself.
    """
    mode = "rw"
    if read_only_part(path):
        is_in_use = any(beside(path, log).exists() for log in ("-wal", "-journal"))
        mode = "ro" if is_in_use else "ro&immutable=1"
    uri = f"{path.absolute().as_uri()}?mode={mode}"
    return sqlite3.connect(uri, uri=True, check_same_thread=False)
