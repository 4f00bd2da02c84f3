"""Runs our programs in forks of a process that has imported them, since importing takes seconds."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Mapping
from multiprocessing.process import BaseProcess
from pathlib import Path

from engine.processes import PARENT_VARIABLE
from study.jobs import worker
from ui.cli.main import main

LOG_VARIABLE = "FORKS_LOG"  # The file that they all print to.


def preload() -> None:
    """Without this each fork imports for itself. It holds for all of this process's forks."""
    if sys.platform != "win32":
        multiprocessing.set_forkserver_preload([__name__, "ui.web.serving", "ctranslate2"])


def fork_command(env: Mapping[str, str], *arguments: str) -> BaseProcess:
    """A server that starts so has no worker until `fork_worker` gives it one."""
    return _fork(_command, env, *arguments)


def fork_worker(env: Mapping[str, str], server: BaseProcess) -> BaseProcess:
    return _fork(_worker, {**env, PARENT_VARIABLE: str(server.pid)})


def kill(process: BaseProcess) -> None:
    process.kill()
    process.join()


def _fork(run: Callable[..., None], env: Mapping[str, str], *arguments: str) -> BaseProcess:
    if sys.platform == "win32":
        context = multiprocessing.get_context("spawn")
    else:
        context = multiprocessing.get_context("forkserver")
    process = context.Process(target=run, args=(dict(env), *arguments), daemon=True)
    process.start()
    return process


def _command(env: dict[str, str], *arguments: str) -> None:
    _enter(env)
    worker.WorkerProcess.ensure_running = lambda self: None  # type: ignore[method-assign]
    sys.argv = ["sumprog", *arguments]
    main()


def _worker(env: dict[str, str]) -> None:
    """It lives for a second or so, and must store some steps in that time."""
    _enter(env)
    worker.STEPS_A_PORTION = 1
    vars(worker)["give_way_to_parent"] = lambda: None
    worker.main()


def _enter(env: dict[str, str]) -> None:
    os.environ.update(env)
    with Path(env[LOG_VARIABLE]).open("ab") as log:
        for stream in (1, 2):
            os.dup2(log.fileno(), stream)
