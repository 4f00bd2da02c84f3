"""Starts one of our modules as a process of its own."""

import os
import sys
from pathlib import Path


def module_command(module: str, *arguments: str) -> list[str]:
    # -P, because a folder named `engine` or `db` in the working directory is not ours.
    return [sys.executable, "-P", "-m", module, *arguments]


def child_environment() -> dict[str, str]:
    """Return an environment that finds this copy of the packages, installed or not."""
    paths = [str(Path(__file__).parent.parent), os.environ.get("PYTHONPATH", "")]
    return {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, paths))}
