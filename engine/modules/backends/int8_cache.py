"""Models that were converted to int8 for the CPU, each made once and never used half made."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from errno import EDQUOT, ENOSPC
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from engine.errors import ModelError
from engine.files import cache_folder, digest_of, explaining_failure
from engine.modules.backends.interface import Checkpoint
from engine.processes import child_environment, module_command

Loaded = TypeVar("Loaded")

_SIZES = "sizes.json"
_CHECKPOINT_FILES = {".safetensors", ".bin", ".json", ".model", ".spm", ".txt"}


def converted(checkpoint: Checkpoint, converter: str) -> Path:
    """Return the converted model's folder. The module `converter` makes it if it is not whole."""
    digest = checkpoint.model_digest or _content_digest(Path(checkpoint.model))
    identity = [checkpoint.model, digest, checkpoint.adapter_digest]
    folder = (
        cache_folder() / "int8" / hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:16]
    )
    if not _is_whole(folder):
        with _changing(folder):
            if not _is_whole(folder):
                _convert(checkpoint, folder, converter)
    return folder


def load_converted(
    checkpoint: Checkpoint, converter: str, load: Callable[[Path], Loaded]
) -> Loaded:
    """Return what `load` makes of the converted model. If it fails, convert once more."""
    folder = converted(checkpoint, converter)
    with suppress(Exception):  # Each library has its own errors for a damaged file.
        return load(folder)
    with _changing(folder):
        with suppress(Exception):  # Another process may have mended it.
            return load(folder)
        _convert(checkpoint, folder, converter)
    try:
        return load(folder)
    except Exception as error:
        raise ModelError(
            f"Cannot load {checkpoint.model} from {folder}, even newly converted: {error}"
        ) from error


def run_as_converter(convert: Callable[[Checkpoint, Path], None]) -> None:
    """The main function of a converter's process."""
    name, digest, adapter, _ = json.loads(sys.argv[1])
    try:
        convert(Checkpoint(name, digest, adapter and Path(adapter)), Path(sys.argv[2]))
    except (ModelError, OSError) as failure:
        is_the_caches = isinstance(failure, OSError) and failure.errno in (ENOSPC, EDQUOT)
        where = f"Cannot keep a converted model in {Path(sys.argv[2]).parent}: " * is_the_caches
        sys.stdout.buffer.write(f"{where}{failure}".encode())
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)


def _content_digest(folder: Path) -> str | None:
    """A folder may be trained again in place, so its name says nothing. A hub's name has none."""
    if not folder.is_dir():
        return None
    files = sorted(path for path in folder.iterdir() if path.suffix in _CHECKPOINT_FILES)
    return "".join(digest_of(path) for path in files if path.is_file())


def _is_whole(folder: Path) -> bool:
    """A word list that is cut short still loads. Earlier releases recorded no sizes."""
    if not (folder / _SIZES).exists():
        return folder.exists()
    try:
        sizes = json.loads((folder / _SIZES).read_bytes())
        return all((folder / name).stat().st_size == size for name, size in sizes.items())
    except (OSError, ValueError):
        return False


@contextmanager
def _changing(folder: Path) -> Iterator[None]:
    failure = f"Cannot keep a converted model in {folder.parent} (SUMPROG_CACHE moves it)"
    with explaining_failure(failure, ModelError):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            yield


def _seal(folder: Path) -> None:
    """Record the files' sizes, and sync them: a power cut could leave a renamed file cut short."""
    files = (path for path in folder.iterdir() if path.is_file() and path.name != _SIZES)
    sizes = {path.name: path.stat().st_size for path in files}
    (folder / _SIZES).write_text(json.dumps(sizes), encoding="utf-8")
    for name in (*sizes, _SIZES):
        with (folder / name).open("r+b") as file:
            os.fsync(file.fileno())


def _convert(checkpoint: Checkpoint, folder: Path, converter: str) -> None:
    """Convert in another process, so that torch and the fp32 weights do not stay in this one."""
    why = "Its converted copy was damaged." if folder.exists() else "This happens once."
    print(f"Preparing {checkpoint.model} for the CPU. {why}", file=sys.stderr)
    for abandoned in folder.parent.glob(f"{folder.name}.*.partial"):
        shutil.rmtree(abandoned, ignore_errors=True)
    partial = folder.with_name(f"{folder.name}.{os.getpid()}.partial")
    fields = json.dumps([field and str(field) for field in checkpoint])
    command = module_command(converter, fields, str(partial))
    done = subprocess.run(
        command, env=child_environment(), stdout=subprocess.PIPE, encoding="utf-8", check=False
    )
    if done.returncode != 0:
        shutil.rmtree(partial, ignore_errors=True)
        raise ModelError(done.stdout.strip() or f"Converting {checkpoint.model} was interrupted.")
    _seal(partial)
    if folder.exists():  # Moved first, so that no one finds it half deleted.
        shutil.rmtree(folder.rename(partial.with_suffix(".damaged.partial")), ignore_errors=True)
    partial.rename(folder)
