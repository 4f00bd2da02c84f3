"""A real Ray cluster on loopback. Set `environment()` before Ray is imported."""

import os
import secrets
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from engine.files import cache_folder
from tests.helpers import ROOT, wait_until


def environment() -> dict[str, str]:
    return {
        "RAY_AUTH_TOKEN": secrets.token_hex(),
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_USAGE_STATS_ENABLED": "0",
    }


@contextmanager
def ray_cluster(cores: int) -> Iterator[tuple[psutil.Popen, str]]:
    """Yield the head process and its address."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with TemporaryDirectory() as home:
        # Without this file Ray asks cloud metadata servers where it is, even with statistics off.
        Path(home, "ray_bootstrap_config.yaml").write_text("max_workers: 0")
        env = {"HOME": home, "SUMPROG_CACHE": str(cache_folder()), "PYTHONPATH": str(ROOT)}
        flags = f"--port={port} --node-ip-address=127.0.0.1 --num-cpus={cores} --temp-dir={home}"
        quiet = "--include-dashboard=false --disable-usage-stats --object-store-memory=100000000"
        command = [sys.executable, "-m", "ray.scripts.scripts", "start", "--head", "--block"]
        head = psutil.Popen(
            [*command, *flags.split(), *quiet.split()], env=os.environ | env, start_new_session=True
        )
        try:
            wait_until(
                lambda: head.poll() or "raylet" in (process.name() for process in head.children())
            )
            assert head.returncode is None, "Ray did not start"
            yield head, f"127.0.0.1:{port}"
        finally:
            for process in [*head.children(recursive=True), head] if head.is_running() else []:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            head.wait()
