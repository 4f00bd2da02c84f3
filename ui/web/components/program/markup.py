"""Renders a program's templates, which escape every value that is not already markup."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from db.repositories.runs import GOLD_SYSTEM
from engine.errors import SumprogError
from engine.metrics.rouge import LABELS
from engine.program.drawing import FORMATS, draw_nodes
from engine.program.flaws import describe_flaw
from engine.program.notation import format_program
from engine.summarizers.catalog import NOTES
from engine.wording import counted
from study.runs.browsing import RunInfo
from study.runs.exploring import MAX_NOTE_CHARACTERS, MEASURES, Inspection
from ui.web.components.assets import asset
from ui.web.components.program.explanation import Explanation

TEMPLATES = Path(__file__).with_name("templates")
FILE_FORMATS = (*FORMATS, "html")
FLAGS = {
    "sentence": "Unsupported sentence",
    "reaches": "Error reaches the summary",
    "unsupported": "Unsupported step",
    "guard": "Step fails a guard",
    "unexplained": "Sentence mostly unexplained",
    "bookmarked": "Bookmarked",
    "noted": "Has a note",
}
PROGRAM_STYLE = ("shared.css", "program/program.css")
PROGRAM_SCRIPT = ("program/viewport.js", "program/program.js")


def render(template: str, **values: Any) -> str:
    return environment().get_template(f"{template}.html").render(values)


def program_file(run: RunInfo, found: Inspection, file_format: str) -> bytes:
    """Return the program's drawing, or one HTML page that needs no other file and no server."""
    if file_format not in FILE_FORMATS:
        raise SumprogError(
            f"Cannot draw as '{file_format}'. Use one of: {', '.join(FILE_FORMATS)}."
        )
    if file_format == "html":
        return _whole_page("standalone", side=(run, found, Explanation.of(run, found))).encode()
    if found.output.program is None:
        raise SumprogError(
            f"The run '{run.name}' has only a summary of '{found.output.document.id}', no program."
        )
    caption = f"Reconstruction. {_reconstruction(run)}" if run.explains else ""
    return draw_nodes(found.nodes(), file_format, caption=caption)


def page_around(
    shown: Explanation, caveats: Sequence[str], pixels: int, reference: Sequence[str] = ()
) -> str:
    """Return one HTML page for a summary that no run holds."""
    return _whole_page("notebook", shown=shown, caveats=caveats, reference=reference, pixels=pixels)


def _whole_page(template: str, **values: Any) -> str:
    style, script = Markup(asset(*PROGRAM_STYLE)), Markup(asset(*PROGRAM_SCRIPT))
    return render(template, style=style, script=script, **values)


def _reconstruction(run: RunInfo) -> str:
    made = "A study's annotators built" if run.system == GOLD_SYSTEM else "A search found"
    return (
        f"{made} this program for a summary by {run.explains}. "
        "It is not that system's own reasoning."
    )


@cache
def environment() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.globals |= {"FLAGS": FLAGS, "MEASURES": MEASURES, "ROUGE": LABELS}
    templates.globals |= {"FILE_FORMATS": FILE_FORMATS, "MAX_NOTE": MAX_NOTE_CHARACTERS}
    templates.globals |= {"reconstruction": _reconstruction, "NOTES": NOTES}
    templates.filters |= {"counted": counted, "notation": format_program, "flaw": describe_flaw}
    return templates
