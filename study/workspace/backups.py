"""Backups. Whatever holds the workspace, a backup is a SQLite workspace with its secret beside."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from db.copying import copy_rows, copy_to_new_file, damage_in
from db.database import Database, sqlite_path
from db.repositories.removal import sweep
from db.schema import copy_sqlite
from db.sqlite_files import beside, is_empty, read_only_part
from engine.errors import SumprogError
from engine.files import explaining_failure
from study.workspace.workspace import (
    Workspace,
    chosen_location,
    new_secret,
    read_secret,
    write_secret,
)


def secret_of(backup: Path) -> Path:
    return beside(backup, ".secret")


def back_up(workspace: Workspace, file: Path) -> None:
    """Write one moment of the workspace to `file`, without making anyone wait."""
    for path in (file, secret_of(file)):
        if path.exists():
            raise SumprogError(f"{path} exists, and a backup replaces nothing. Use a new name.")
    if part := read_only_part(file):
        raise SumprogError(f"Cannot write the backup {file}: {part} is read-only.")
    secret = _secret_to_keep(workspace)
    try:
        if source := workspace.database.path:
            copy_sqlite(source, file)
        else:
            with TemporaryDirectory() as folder, closing(Database(Path(folder, "rows"))) as rows:
                copy_rows(workspace.database, rows)
                copy_sqlite(Path(folder, "rows"), file)
        write_secret(secret_of(file), secret)
    except OSError as error:
        file.unlink(missing_ok=True)
        raise SumprogError(f"Cannot write the backup {file}: {error.strerror}.") from None
    if damage := damage_in(file):
        raise SumprogError(f"{file} is written, but the workspace is damaged: {damage}.")


def restore_backup(file: Path, location: str | Path | None = None) -> Workspace:
    """Fill a new or empty workspace from a backup, all or nothing, and return it."""
    if not file.is_file():
        raise SumprogError(f"There is no backup at {file}.")
    if damage := "it is an empty file" if is_empty(file) else damage_in(file):
        raise SumprogError(f"{file} is not a whole backup: {damage}.")
    secret = read_secret(secret_of(file)) if secret_of(file).exists() else None
    # From a copy, because opening an older backup migrates it.
    with TemporaryDirectory() as folder:
        copy_sqlite(file, copy := Path(folder, "backup"), "a working copy of the backup,")
        with closing(Database(copy)) as backup:
            sweep(backup)  # It may have been taken during an import.
            path = sqlite_path(location := chosen_location(location))
            is_copied = path is not None and copy_to_new_file(copy, path)
            workspace = Workspace(location)
            if not is_copied:
                copy_rows(backup, workspace.database)
    if secret:
        with explaining_failure(
            f"The data is restored, but not {secret_of(file)}, which links need"
        ):
            write_secret(workspace.side_file("secret"), secret)
    return workspace


def _secret_to_keep(workspace: Workspace) -> bytes:
    """A read-only workspace that has made no link cannot be given a secret, and needs none."""
    path = workspace.side_file("secret")
    return new_secret() if not path.exists() and read_only_part(path) else workspace.secret
