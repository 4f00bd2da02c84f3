"""The `sumprog` command."""

import errno
import io
import os
import sys
from typing import Annotated

import typer

from engine.errors import SumprogError
from engine.version import VERSION
from study.workspace.workspace import LOCATION_VARIABLE
from ui.cli import (
    admin,
    data,
    demo,
    experiments,
    results,
    search,
    serve,
    studies,
    summarize,
    train,
    train_systems,
)
from ui.cli.common import Db, note

_STORAGE_FAULTS = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES}

app = typer.Typer(
    name="sumprog",
    help="Explain summaries as trees of compression, paraphrase and fusion steps.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for group in (serve, data, search, summarize, results, experiments, admin):
    app.add_typer(group.app)
app.add_typer(studies.app, name="study")
train.app.add_typer(train_systems.app)
app.add_typer(train.app, name="train")
app.add_typer(demo.app, name="demo")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"sumprog {VERSION}")
        raise typer.Exit


@app.callback()
def _options(
    db: Db = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    if db:
        os.environ[LOCATION_VARIABLE] = db


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    try:
        app()
    except SumprogError as error:
        note(f"Error: {error}")
        sys.exit(1)
    except OSError as error:
        if error.errno not in _STORAGE_FAULTS:
            raise
        name = error.filename or "the output or a working file"
        note(f"Error: Cannot use {name}: {error.strerror}.")
        sys.exit(1)
