"""Runs our programs in forks of a process that has imported them, since importing takes seconds."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Mapping
from multiprocessing.process import BaseProcess

from engine.processes import PARENT_VARIABLE
from study.jobs import worker
from ui.cli.main import main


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
    os.environ.update(env)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    worker.WorkerProcess.ensure_running = lambda self: None  # type: ignore[method-assign]
    sys.argv = ["sumprog", *arguments]
    main()


def _worker(env: dict[str, str]) -> None:
    os.environ.update(env)
    worker.main()
