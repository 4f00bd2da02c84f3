"""A workspace: one database, and the secret that its links are derived from."""

import hashlib
import os
import secrets
from functools import cached_property
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from db.database import Database
from db.repositories.steps import DatabaseStepStore, kept_module_set
from engine.files import replacing
from engine.modules.backend import Hardware
from engine.modules.executor import Executor
from engine.modules.seq2seq import load_modules

LOCATION_VARIABLE = "SUMPROG_DB"


class Workspace:
    """Opens a SQLite path or a database URL, creating or migrating it as needed.

    The default is `SUMPROG_DB`, or else a file in the user's data directory.
    """

    def __init__(self, location: str | Path | None = None) -> None:
        default = os.environ.get(LOCATION_VARIABLE) or _data_folder() / "workspace.db"
        self.database = Database(location or default)
        self.location = str(self.database.path or self.database.url.render_as_string(False))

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
            return path.with_name(f"{path.name}.{suffix}")
        name = hashlib.sha256(self.database.url.render_as_string().encode()).hexdigest()[:16]
        return _data_folder() / f"{name}.{suffix}"

    @cached_property
    def secret(self) -> bytes:
        path = self.side_file("secret")
        with FileLock(self.side_file("secret.lock")):
            if not path.exists():
                with replacing(path) as partial:
                    partial.touch(mode=0o600)
                    partial.write_text(secrets.token_hex(32), encoding="ascii")
        return path.read_bytes().strip()


def _data_folder() -> Path:
    return user_data_path("sumprog", appauthor=False)
