"""Writes docs/commands.md from every command's `--help`. Run it with `make docs`."""

from collections.abc import Iterator
from typing import Any

import typer.main

from ui.cli.main import app

WIDTH = 100
INTRODUCTION = """\
# Commands

Results go to standard output, and progress and warnings to standard error. A mistake prints one
message, exits with a status that is not zero, and changes nothing.

`make docs` generates this page from `--help`.
"""


def command_reference() -> str:
    return "\n".join([INTRODUCTION, *_sections(typer.main.get_command(app), "sumprog", None)])


def _sections(command: Any, name: str, parent: Any) -> Iterator[str]:
    context = command.context_class(command, parent, name, terminal_width=WIDTH)
    level = "###" if parent and parent.parent else "##"
    yield f"{level} {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    for child_name, child in getattr(command, "commands", {}).items():
        if not child.hidden:
            yield from _sections(child, child_name, context)


if __name__ == "__main__":
    print(command_reference(), end="")
