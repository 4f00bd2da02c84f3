"""Runs the command in a fork of a process that has imported it, since importing takes seconds."""

import multiprocessing
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

STREAMS = {1: "stdout", 2: "stderr"}


def run_forked(arguments, cwd):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["ui.cli.main"])
    with TemporaryDirectory() as folder:
        child = context.Process(target=_run, args=(arguments, dict(os.environ), cwd, folder))
        child.start()
        child.join()
        printed = (Path(folder, name).read_text(encoding="utf-8") for name in STREAMS.values())
        return subprocess.CompletedProcess(arguments, child.exitcode, *printed)


def _run(arguments, env, cwd, folder):
    from ui.cli.main import main

    for number, name in STREAMS.items():
        with Path(folder, name).open("wb") as file:
            os.dup2(file.fileno(), number)
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd)
    sys.argv = ["sumprog", *arguments]
    main()
