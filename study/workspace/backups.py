"""Backups. Whatever holds the workspace, a backup is a SQLite workspace with its secret beside."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from db.copying import copy_rows, damage_in
from db.database import Database
from db.repositories.removal import sweep
from db.schema import copy_sqlite
from engine.errors import SumprogError
from study.workspace.workspace import Workspace, write_secret


def secret_of(backup: Path) -> Path:
    return backup.with_name(f"{backup.name}.secret")


def back_up(workspace: Workspace, file: Path) -> None:
    """Write one moment of the workspace to `file`, without making anyone wait."""
    for path in (file, secret_of(file)):
        if path.exists():
            raise SumprogError(f"{path} exists, and a backup replaces nothing. Use a new name.")
    try:
        if source := workspace.database.path:
            copy_sqlite(source, file)
        else:
            with TemporaryDirectory() as folder, closing(Database(Path(folder, "rows"))) as rows:
                copy_rows(workspace.database, rows)
                copy_sqlite(Path(folder, "rows"), file)
        write_secret(secret_of(file), workspace.secret)
    except OSError as error:
        file.unlink(missing_ok=True)
        raise SumprogError(f"Cannot write the backup {file}: {error.strerror}.") from None
    if damage := damage_in(file):
        raise SumprogError(f"{file} is written, but the workspace is damaged: {damage}.")


def restore_backup(file: Path, location: str | Path | None = None) -> Workspace:
    """Fill a new or empty workspace from a backup, all or nothing, and return it."""
    if not file.is_file() or not file.stat().st_size:
        raise SumprogError(f"There is no backup at {file}.")
    if damage := damage_in(file):
        raise SumprogError(f"{file} is not a whole backup: {damage}.")
    # From a copy, because opening an older backup migrates it.
    with TemporaryDirectory() as folder:
        copy_sqlite(file, Path(folder, "backup"))
        with closing(Database(Path(folder, "backup"))) as backup:
            sweep(backup)  # It may have been taken during an import.
            workspace = Workspace(location)
            copy_rows(backup, workspace.database)
    if secret_of(file).exists():
        write_secret(workspace.side_file("secret"), secret_of(file).read_bytes())
    return workspace
