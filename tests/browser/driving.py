"""Starts the real server, and uses the builder as a person would."""

import os
import socket
import subprocess
import sys

from playwright.sync_api import expect

from tests.helpers import ROOT, SUMPROG, wait_until


class Server:
    def __init__(self, through_streamlit=False, env=None):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = os.environ | (env or {})
        self.command = [*SUMPROG, "serve", "--no-browser", "--port", str(self.port)]
        if through_streamlit:
            flags = ["--server.headless=true", f"--server.port={self.port}"]
            self.command = [sys.executable, "-m", "streamlit", "run", "streamlit_app.py", *flags]

    def start(self):
        self.process = subprocess.Popen(self.command, cwd=ROOT, env=self.env)
        wait_until(self._answers)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def _answers(self):
        assert self.process.poll() is None, "the server stopped"
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", self.port)) == 0

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()


def saved(page):
    expect(page.locator(".builder .status")).to_have_text("Saved")


def steps_drawn(page):
    return page.locator(".builder .drawing .node[id^=I]")


def click_through(page, actions):
    """Do actions such as "toggle D1" with the mouse: sentences in the list, steps in the graph."""
    for action in actions:
        kind, _, target = action.partition(" ")
        if kind == "toggle":
            page.locator(f"[data-node={target}]").first.click()
        elif kind == "clear":
            page.keyboard.press("Escape")
        else:
            page.locator(
                f"[data-kind={kind}]" + (f"[data-target={target}]" if target else "")
            ).click()
        saved(page)
