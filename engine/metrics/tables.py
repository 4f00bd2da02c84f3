"""Tables of results, as text or LaTeX."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from anyascii import anyascii
from tabulate import tabulate

_MATHS = {
    "·": "cdot", "±": "pm", "×": "times", "÷": "div", "≥": "geq", "≤": "leq", "≠": "neq",
    "≈": "approx", "→": "rightarrow", "←": "leftarrow", "∞": "infty", "∈": "in",
}  # fmt: skip
_GREEK = {"α": "alpha", "β": "beta", "κ": "kappa", "μ": "mu", "σ": "sigma", "χ": "chi"}
_LATEX = (
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"−": "$-$", "–": "--", "—": "---", "“": "``", "”": "''", "‘": "`", "’": "'"}
    | {sign: f"$\\{name}$" for sign, name in _MATHS.items()}
)
# The accented letters that pdfLaTeX prints with its default fonts.
_PRINTABLE = re.compile(r"(?![ÐðÞþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲųſ])[ -~À-ž]")
_TOKEN = re.compile(rf"(?P<symbol>(?<![^\W\d])[{''.join(_GREEK)}](?![^\W\d]))|.", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Table:
    """The first column names the row, and the others hold figures."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    def text(self) -> str:
        sides = ["left", *["right"] * (len(self.header) - 1)]
        return str(tabulate(self.rows, self.header, "plain", disable_numparse=True, colalign=sides))

    def latex(self, wraps: bool = False) -> str:
        """Return a tabular for the booktabs package. With `wraps`, its cells are paragraphs."""
        import pandas as pd  # It is slow to import.

        header, *rows = (
            # The braces stop a row that opens with [ or * from being read as an option of \\.
            ["{}" + escape_latex(name), *map(escape_latex, cells)]
            for name, *cells in [self.header, *self.rows]
        )
        others = len(header) - 1
        sides = "l" + (rf"p{{{0.75 / others:.2f}\linewidth}}" if wraps else "r") * others
        frame = pd.DataFrame(rows, columns=header)
        return str(frame.to_latex(index=False, column_format=sides)).strip()


def escape_latex(text: str) -> str:
    """Return text that compiles with no package. Other scripts are spelled in Latin letters."""
    return _TOKEN.sub(_escape_token, unicodedata.normalize("NFC", text))


def _escape_token(token: re.Match[str]) -> str:
    character = token[0]
    if token["symbol"]:
        return f"$\\{_GREEK[character]}$"
    if character in _LATEX or _PRINTABLE.match(character):
        return _LATEX.get(character, character)
    if character.isascii() or character.isspace():
        return " "
    return escape_latex(anyascii(character))


def format_p(p: float | None) -> str:
    return "n/a" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"
