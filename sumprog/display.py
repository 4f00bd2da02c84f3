"""Draws results in a notebook, as the Browse page does."""

from collections.abc import Sequence
from html import escape

from ui.web.components.program.explanation import Explanation
from ui.web.components.program.markup import page_around

CELL_PIXELS = 950


class Drawn:
    """Shows itself in a notebook. Point at a word there to follow it back to the document."""

    def to_html(self) -> str:
        """Return one page that needs no other file and no server."""
        raise NotImplementedError

    def _repr_html_(self) -> str:
        # A frame keeps our style and script apart from the notebook's. Its corner can be dragged.
        return (
            '<div style="height: 600px; resize: vertical; overflow: hidden">'
            f'<iframe title="sumprog" sandbox="allow-scripts" srcdoc="{escape(self.to_html())}" '
            'style="width: 100%; height: calc(100% - 10px); border: 0"></iframe></div>'
        )


class Page(Drawn):
    def __init__(self, html: str) -> None:
        self.html = html

    def to_html(self) -> str:
        return self.html


def notebook_page(shown: Explanation, caveats: Sequence[str]) -> str:
    return page_around(shown, caveats, CELL_PIXELS)
