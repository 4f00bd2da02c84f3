"""How the commands that take long show their progress and their end."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

import typer
from tqdm import tqdm

from engine.errors import SumprogError
from engine.wording import counted
from study.runs.fill import OnProgress, Progress
from ui.cli.common import note


@contextmanager
def progress_bar(description: str) -> Iterator[OnProgress]:
    """The bar appears with the first report, so that a refused command prints only its error."""
    bar: tqdm[NoReturn] | None = None
    usual_hook, is_interrupted = sys.unraisablehook, False

    def catch_lost_ctrl_c(lost: "sys.UnraisableHookArgs") -> None:
        """Python drops a Ctrl-C that arrives while some object's `__del__` runs."""
        nonlocal is_interrupted
        if lost.exc_type is KeyboardInterrupt:
            is_interrupted = True
        else:
            usual_hook(lost)

    def show(progress: Progress) -> None:
        nonlocal bar
        if is_interrupted:
            raise KeyboardInterrupt
        if bar is None:
            bar = tqdm(
                desc=description,
                total=progress.total,
                initial=progress.handled,
                unit="doc",
                smoothing=0,
            )
        bar.set_postfix_str(progress.detail, refresh=bool(progress.detail))
        bar.update(progress.handled - bar.n)

    sys.unraisablehook = catch_lost_ctrl_c
    try:
        yield show
    except KeyboardInterrupt:
        note("\nStopped. Finished documents are saved, and the same command resumes.")
        raise typer.Exit(130) from None
    finally:
        sys.unraisablehook = usual_hook
        if bar is not None:
            bar.close()


@contextmanager
def resumable_training(folder: Path) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        note("\nStopped. The same command resumes from the last checkpoint.")
        raise typer.Exit(130) from None
    except OSError as error:
        raise SumprogError(f"Cannot write to {folder}: {error.strerror}.") from None


def note_failures(result: Progress) -> None:
    for document_id, error in result.failures.items():
        note(f"Failed on '{document_id}': {error}")


def finish(run: str, holds: str, result: Progress) -> None:
    note_failures(result)
    print(f"The run '{run}' has {holds} {result.done} of {counted(result.total, 'document')}.")
    if not result.done:
        raise typer.Exit(1)
