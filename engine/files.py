import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_dir

from engine.errors import SumprogError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which becomes `path` only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def explaining_failure(what: str, kind: type[SumprogError] = SumprogError) -> Iterator[None]:
    """Turn the system's refusal, such as that of a full disk, into `what` and the reason."""
    try:
        yield
    except OSError as error:
        raise kind(f"{what}: {error.strerror or error}.") from None


def cache_folder() -> Path:
    """Return the folder for files that can be made again, such as converted models."""
    return Path(os.environ.get("SUMPROG_CACHE") or user_cache_dir("sumprog", appauthor=False))


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def folder_digest(folder: Path) -> str:
    files = sorted(path for path in folder.iterdir() if path.suffix in {".safetensors", ".bin"})
    return hashlib.sha256("".join(map(digest_of, files)).encode()).hexdigest()
