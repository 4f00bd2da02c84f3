"""Commands for whoever runs the server."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from study.workspace.backups import back_up, restore_backup, secret_of
from study.workspace.sign_in import remove_password, set_password
from study.workspace.workspace import Workspace
from ui.cli.common import Db, existing, note

app = typer.Typer()


@app.command()
def password(
    remove: Annotated[
        bool, typer.Option("--remove", help="Go back to one user, on this machine only.")
    ] = False,
    db: Db = None,
) -> None:
    """Set the researcher password, which opens the server to other machines.

    It is asked for, or read from standard input if that is not a terminal. It applies to a
    running server at once, and signs every browser out.
    """
    workspace = Workspace(db)
    if remove:
        remove_password(workspace)
        note("The password is removed. The server now answers only on its own machine.")
        return
    if sys.stdin.isatty():
        typed = typer.prompt("New password", hide_input=True, confirmation_prompt=True, err=True)
    else:
        typed = sys.stdin.buffer.readline().decode("utf-8-sig", "replace").rstrip("\r\n")
    set_password(workspace, typed)
    note(f"The password of {workspace.database.path or workspace.database.url} is set.")


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="A file that does not exist yet.")], db: Db = None
) -> None:
    """Copy the workspace to a SQLite file. It is safe while people annotate.

    FILE.secret is written beside it, and holds the secret that participants' links need.
    """
    back_up(existing(db), file)
    note(f"Wrote {file} and {secret_of(file)}. Keep both, and keep them private.")


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="What `sumprog backup` wrote.")], db: Db = None
) -> None:
    """Fill a new or empty workspace from a backup. Nothing is ever overwritten."""
    workspace = restore_backup(file, db)
    note(f"Restored into {workspace.database.path or workspace.database.url}.")
    if not secret_of(file).exists():
        note(f"Warning: {secret_of(file)} is missing, so participants need new links.")
