"""What all visitors of one server share: the workspace and its model worker."""

import threading
from functools import cache

from study.demo.content import load_demo_if_empty
from study.jobs.worker import WorkerProcess
from study.workspace.workspace import Workspace

_OPENING = threading.Lock()


def current_workspace() -> Workspace:
    """Return the workspace, and start its worker again if it has died."""
    with _OPENING:
        workspace, worker = _open()
    worker.ensure_running()
    return workspace


@cache
def _open() -> tuple[Workspace, WorkerProcess]:
    workspace = Workspace()
    workspace.database.check_writable()
    load_demo_if_empty(workspace)
    return workspace, WorkerProcess(workspace)
