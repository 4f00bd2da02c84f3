"""Tables of results, as text or LaTeX."""

from collections.abc import Sequence
from dataclasses import dataclass

_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "·": r"$\cdot$"}
    | {"±": r"$\pm$", "−": "$-$", "–": "--", "“": "``", "”": "''", "\n": " ", "\r": " "}
)


@dataclass(frozen=True, slots=True)
class Table:
    """The first column names the row, and the others hold figures."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    def text(self) -> str:
        lines = [self.header, *self.rows]
        first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
        return "\n".join(
            "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]).rstrip()
            for name, *cells in lines
        )

    def latex(self) -> str:
        """Return a tabular for the booktabs package."""
        header, *rows = (
            # The braces stop a row that opens with [ or * from being read as an option of \\.
            "{}" + " & ".join(map(escape_latex, cells)) + r" \\"
            for cells in [self.header, *self.rows]
        )
        opening = rf"\begin{{tabular}}{{l{'r' * (len(self.header) - 1)}}}"
        lines = [opening, r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"]
        return "\n".join(lines)


def escape_latex(text: str) -> str:
    return text.translate(_LATEX)


def format_p(p: float | None) -> str:
    return "n/a" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"
