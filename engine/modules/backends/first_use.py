"""How far a model's first use has come. Other processes do the work, so this reads their files."""

import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout
from huggingface_hub import constants

from engine.files import cache_folder

# A download that was killed leaves its file behind.
ABANDONED_AFTER_SECONDS = 120


def first_use_progress() -> str | None:
    """Say which model is being downloaded or converted on this machine, if one is."""
    for path in Path(constants.HF_HUB_CACHE).glob("models--*/blobs/*.incomplete"):
        with suppress(FileNotFoundError):
            file = path.stat()
            if time.time() - file.st_mtime < ABANDONED_AFTER_SECONDS:
                model = "/".join(path.parents[1].name.split("--")[1:])
                return f"Downloading the model {model}: {file.st_size / 1e6:,.0f} MB so far."
    for path in (cache_folder() / "int8").glob("*.lock"):
        try:
            with FileLock(path, blocking=False):
                pass
        except Timeout:
            return "Preparing a model for this machine. That happens once, and takes a minute."
        except OSError:  # A cache that cannot be written to is not being added to.
            pass
    return None
