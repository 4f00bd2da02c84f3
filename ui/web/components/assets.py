from functools import cache
from pathlib import Path


@cache
def asset(*names: str) -> str:
    """Return the text of files whose paths start from this folder."""
    return "\n".join((Path(__file__).parent / name).read_text(encoding="utf-8") for name in names)
