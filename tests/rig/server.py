"""Starts the real server on a free loopback port, for benchmarks and tests."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Self

ROOT = Path(__file__).parents[2]
SUMPROG = [sys.executable, "-m", "ui.cli"]
START_SECONDS = 180


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def is_listening_soon(port: int, is_alive: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + START_SECONDS
    while is_alive() and time.monotonic() < deadline:
        with socket.socket() as client:
            if client.connect_ex(("127.0.0.1", port)) == 0:
                return True
        time.sleep(0.05)
    return False


def wait_for_port(port: int, process: subprocess.Popen[bytes]) -> None:
    if not is_listening_soon(port, lambda: process.poll() is None):
        process.kill()
        raise RuntimeError(f"{process.args!r} did not start")


class Server:
    def __init__(self, through_streamlit: bool = False, env: Mapping[str, str] | None = None):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.env, self.folder = {**os.environ, **(env or {})}, ROOT
        self.command = [*SUMPROG, "serve", "--no-browser", "--port", str(self.port)]
        if through_streamlit:
            flags = ["--server.headless=true", f"--server.port={self.port}"]
            self.command = [sys.executable, "-m", "streamlit", "run", "streamlit_app.py", *flags]

    def start(self) -> None:
        self.process = subprocess.Popen(self.command, cwd=self.folder, env=self.env)
        wait_for_port(self.port, self.process)

    def kill(self) -> None:
        """End it as `kill -9` does."""
        self.process.kill()
        self.process.wait()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
