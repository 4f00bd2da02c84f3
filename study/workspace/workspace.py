"""A workspace: one database, and the secret that its links are derived from."""

import hashlib
import os
import secrets
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Self

from filelock import FileLock
from platformdirs import user_data_path

from db.database import Database, StorageError
from db.repositories import removal
from db.repositories.steps import DatabaseStepStore, kept_module_set
from db.sqlite_files import beside
from engine.files import explaining_failure, replacing
from engine.modules.backends.hardware import Hardware
from engine.modules.executor import Executor
from engine.modules.seq2seq import load_modules

LOCATION_VARIABLE = "SUMPROG_DB"


class Workspace:
    """Opens a SQLite path or a database URL, creating or migrating it as needed.

    The default is `SUMPROG_DB`, or else a file in the user's data directory.
    """

    def __init__(self, location: str | Path | None = None, *, create: bool = True) -> None:
        self.database = Database(chosen_location(location), create=create)
        # This rendering hides the database's password, so changing that breaks no link.
        self.identity = hashlib.sha256(str(self.database.url).encode()).hexdigest()[:16]
        self.location = str(self.database.path or self.database.url.render_as_string(False))
        with suppress(StorageError):  # What a killed command left is hidden, so it can wait.
            removal.sweep_if_free(self.database)

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def step_store(self, fingerprint: str) -> DatabaseStepStore:
        return DatabaseStepStore(self.database, fingerprint)

    def executor(self, fingerprint: str, hardware: Hardware | None = None) -> Executor:
        """Return the modules of a set that the workspace keeps, joined to its step store."""
        with self.database.read() as session:
            module_set = kept_module_set(session, fingerprint)
        return Executor(load_modules(module_set, hardware), self.step_store(fingerprint))

    def side_file(self, suffix: str) -> Path:
        """Return the path of a file that belongs to the workspace but not in its database."""
        if path := self.database.path:
            return beside(path, f".{suffix}")
        return _data_folder() / f"{self.identity}.{suffix}"

    @cached_property
    def secret(self) -> bytes:
        path = self.side_file("secret")
        if not path.exists():
            failure = f"Cannot make any link, because its secret cannot be written to {path}"
            with explaining_failure(failure, StorageError), FileLock(self.side_file("secret.lock")):
                if not path.exists():
                    write_secret(path, new_secret())
        return read_secret(path)


def chosen_location(location: str | Path | None) -> str | Path:
    return location or os.environ.get(LOCATION_VARIABLE) or _data_folder() / "workspace.db"


def new_secret() -> bytes:
    return secrets.token_hex(32).encode()


def read_secret(path: Path) -> bytes:
    with explaining_failure(f"Cannot read {path}, the secret that links need", StorageError):
        if secret := path.read_bytes().strip():
            return secret
    raise StorageError(
        f"{path} is an empty file, so a copy may have failed. It should hold the secret that links "
        "need. Copy it again, or delete it and give every participant a new link."
    )


def write_secret(path: Path, secret: bytes) -> None:
    with replacing(path) as partial:
        partial.touch(mode=0o600)
        with partial.open("wb") as file:
            file.write(secret)
            file.flush()
            os.fsync(file.fileno())  # A power cut that emptied it would void every link.


def _data_folder() -> Path:
    return user_data_path("sumprog", appauthor=False)
