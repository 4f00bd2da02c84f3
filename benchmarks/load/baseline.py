"""What an action cost in an earlier commit, by that commit's own benchmark on this machine."""

import os
import re
import subprocess
import sys
import tarfile
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.rig.server import ROOT

BASELINE = "31485be"
ANNOTATORS = 50  # As many as it can serve.


def cpu_of_commit(commit: str, seconds: float) -> float:
    """Return the milliseconds of server CPU that an action takes."""
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=False)
    if archive.returncode:
        raise SystemExit(f'This checkout has no commit {commit}. Give --against "" to do without.')
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
            files.extractall(folder, filter="data")
        # Its own cache, since it converts models in its own way.
        env = os.environ | {"PYTHONPATH": folder, "SUMPROG_CACHE": str(Path(folder, "cache"))}
        command = [sys.executable, "-m", "benchmarks.load", "--annotators", str(ANNOTATORS)]
        command += ["--seconds", str(seconds)]
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, check=False)
    if not (found := re.search(rb"([\d.]+) ms of server CPU each", done.stdout)):
        raise SystemExit(f"The benchmark of {commit} failed:\n{done.stderr.decode()}")
    return float(found[1])
