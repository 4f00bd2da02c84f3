"""A report as text, JSON, CSV, LaTeX or one HTML file that needs no other."""

import io
import json
import re
import textwrap
from collections.abc import Callable, Iterator
from math import ceil
from pathlib import Path

from engine.batching import batches_of
from engine.metrics.tables import Table, escape_latex
from engine.spreadsheets import write_csv
from study.core.reporting.figures import plot_svg
from study.core.reporting.report import Report, Section

STYLE = Path(__file__).with_name("report.css")
_NUMBER = r"[+-]?\d+(?:\.\d+)?"
_INTERVAL = re.compile(f"(?P<low>{_NUMBER}) to (?P<high>{_NUMBER})")
_SIGN = re.compile(r"[+-](?=\d)")
_TEXT_WIDTH = 100
_CHARACTERS_A_LINE, _LINES_A_PAGE = 50, 36
_FLOATS_AT_ONCE = 40  # LaTeX stops with an error when 52 wait for a place.
_SHRINK_TO_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"


def as_text(report: Report) -> str:
    counts = ", ".join(f"{name}: {count:,}" for name, count in report.counts.items())
    parts = [f"{report.headline}\n{counts}"]
    parts += [textwrap.fill(f"Warning: {warning}", _TEXT_WIDTH) for warning in report.warnings]
    for section in report.sections:
        caption = textwrap.fill(section.caption, _TEXT_WIDTH)
        parts.append(f"{section.title}\n{section.table.text()}\n{caption}".rstrip())
    parts += [f"Methods\n{textwrap.fill(report.methods, _TEXT_WIDTH)}", report.signature]
    return "\n\n".join(parts) + "\n"


def as_json(report: Report) -> str:
    return json.dumps(report.as_json(), ensure_ascii=False, indent=2) + "\n"


def as_csv(report: Report) -> str:
    """Return a row for each warning, for each caption, and for each cell of each table."""
    rows: list[list[object]] = [["table", "row", "column", "value"]]
    rows += [["Warnings", n, "warning", text] for n, text in enumerate(report.warnings, 1)]
    rows.append(["Headline", "", "", report.headline])
    rows += [["Counts", name, "count", count] for name, count in report.counts.items()]
    for section in report.sections:
        rows += [["Captions", section.title, "caption", section.caption]] * bool(section.caption)
        rows += [
            [section.title, name, *value]
            for name, *cells in section.table.rows
            for column, cell in zip(section.table.header[1:], cells, strict=True)
            for value in ([(column, cell)] if section.is_text else _values(column, cell))
        ]
    rows += [["Methods", "", "", report.methods], ["Signature", "", "", report.signature]]
    write_csv(rows, file := io.StringIO(newline=""))
    return file.getvalue()


def _values(column: str, cell: str) -> Iterator[tuple[str, str | float]]:
    if re.fullmatch(_NUMBER, cell):
        yield column, float(cell)
        return
    # A spreadsheet takes text that opens with + or - for a formula, but not with a true minus.
    yield column, _SIGN.sub(lambda sign: "−" * (sign[0] == "-"), cell)
    if interval := _INTERVAL.search(cell):
        yield from ((f"{column}, {end}", float(interval[end])) for end in ("low", "high"))


def as_latex(report: Report) -> str:
    """Return the paragraphs and the tables, for a paper with booktabs and graphicx."""
    parts = [f"% Needs \\usepackage{{booktabs, graphicx}}.\n% {' '.join(report.signature.split())}"]
    paragraphs = [("Result", report.headline), *(("Warning", text) for text in report.warnings)]
    parts += [
        rf"\paragraph{{{title}.}} {escape_latex(text)}"
        for title, text in [*paragraphs, ("Methods", report.methods)]
    ]
    tables = (table for section in report.sections for table in _latex_tables(section))
    parts.append("\n\n\\clearpage\n".join(map("\n\n".join, batches_of(tables, _FLOATS_AT_ONCE))))
    return "\n\n".join(filter(None, parts)) + "\n"


def _latex_tables(section: Section) -> Iterator[str]:
    """A table cannot break across pages, so a long one becomes several."""
    longest = max(len(" ".join(row)) for row in [section.table.header, *section.table.rows])
    lines = ceil(longest / _CHARACTERS_A_LINE) if section.is_text else 1
    for at, rows in enumerate(batches_of(section.table.rows, max(_LINES_A_PAGE // lines, 1))):
        tabular = Table(section.table.header, rows).latex(wraps=section.is_text)
        caption = f"{section.title}{' (continued)' * bool(at)}. {section.caption}".strip()
        yield (
            f"\\begin{{table}}[htbp]\n\\centering\\small\n{_SHRINK_TO_FIT}{{%\n{tabular}}}\n"
            f"\\caption{{{escape_latex(caption)}}}\n\\end{{table}}"
        )


def as_html(report: Report, whole_page: bool = True) -> str:
    """Without `whole_page`, return only what goes inside a page that already has `STYLE`."""
    import jinja2

    source = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    template: jinja2.Template = jinja2.Template(
        source, autoescape=True, undefined=jinja2.StrictUndefined
    )
    return template.render(
        report=report,
        plot_svg=plot_svg,
        style=STYLE.read_text(encoding="utf-8") if whole_page else None,
    )


FORMATS: dict[str, Callable[[Report], str]] = {
    "txt": as_text,
    "json": as_json,
    "csv": as_csv,
    "tex": as_latex,
    "html": as_html,
}
