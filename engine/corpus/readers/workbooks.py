"""Excel workbooks."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from typing import Any

from engine.corpus.limits import MAX_COLUMNS, MAX_WORKBOOK_MEGABYTES
from engine.corpus.readers import tables
from engine.corpus.readers.rows import Row
from engine.corpus.readers.source import Source
from engine.errors import SumprogError

ROWS_IN_A_SHEET = 1_048_576


def read_workbook(source: Source) -> Iterator[Row]:
    with _opened(source) as book:
        header, lines = tables.split_header(_lines(_chosen_sheet(book, source), source), source)
        yield from tables.rows_under(header, lines, source)


def sheet_names(source: Source) -> list[str]:
    with _opened(source) as book:
        return [sheet.title for sheet in book.worksheets]


@contextmanager
def _opened(source: Source) -> Iterator[Any]:
    from openpyxl import load_workbook

    try:
        with source.path.open("rb") as file:
            # zipfile never reads more of a member than the size that it declares.
            size = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
            if size > source.unpacked_limit:
                raise source.too_packed()
            if size > MAX_WORKBOOK_MEGABYTES * 10**6:
                raise source.error(
                    f"it unpacks past the limit of {MAX_WORKBOOK_MEGABYTES} MB. Save it as CSV."
                )
            with warnings.catch_warnings(action="ignore"):  # About styles, which we don't read.
                book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
            with closing(book):
                yield book
    except SumprogError:
        raise
    except Exception as error:  # openpyxl passes on whatever a damaged part makes it trip over.
        raise source.error(
            f"it is damaged, locked with a password or not an .xlsx workbook ({error})."
        ) from None


def _chosen_sheet(book: Any, source: Source) -> Any:
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    if (wanted := source.options.sheet) is not None:
        for title, sheet in sheets.items():
            if title.casefold() == wanted.casefold():
                return sheet
        raise source.error(f"there is no sheet '{wanted}'. The sheets are: {', '.join(sheets)}.")
    known = {}
    for title, sheet in sheets.items():
        opening = list(islice(tables.filled(_lines(sheet, source)), tables.OPENING_ROWS))
        if len(opening) > 1:
            known[title] = tables.find_header(opening, source).known
    # A sheet of notes may well have one cell that says "Summary".
    likely = [title for title in known if known[title] >= min(2, max(known.values()))]
    if len(likely) > 1:
        raise source.error(f"the sheets {', '.join(likely)} all hold data. Choose with --sheet.")
    for title in known.keys() - likely:
        source.skip(f"{source.name}, sheet {title}: it has no table of documents.")
    return sheets[likely[0]] if likely else book.worksheets[0]


def _lines(sheet: Any, source: Source) -> Iterator[tables.Line]:
    sheet.reset_dimensions()  # Some programs declare a wrong size, which would cut rows off.
    where = f"{source.name}, sheet {sheet.title}"
    for number, cells in enumerate(islice(sheet.iter_rows(), ROWS_IN_A_SHEET), start=1):
        texts = [_as_shown(cell) for cell in cells[: MAX_COLUMNS + 1]]
        while texts and not texts[-1]:
            texts.pop()
        yield tables.Line(f"{where}, row {number}", texts)


def _as_shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        # Excel writes a carriage return or another control character as _x000D_.
        return re.sub(r"_x00([01][\dA-F])_", lambda code: chr(int(code[1], 16)), value)
    if isinstance(value, int | float) and not isinstance(value, bool) and value % 1 == 0:
        zeros = re.fullmatch(r"0{2,40}", cell.number_format or "")
        return f"{int(value):0{len(zeros[0]) if zeros else 1}d}"
    return "" if value is None else str(value).removesuffix(" 00:00:00")
