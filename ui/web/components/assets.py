from functools import cache
from pathlib import Path


@cache
def asset(*names: str) -> str:
    """Return the text of files that lie beside this one."""
    return "\n".join(Path(__file__).with_name(name).read_text(encoding="utf-8") for name in names)
