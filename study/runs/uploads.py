"""Files that came through a browser, and a look at them before they are imported."""

import json
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from io import BytesIO
from itertools import islice
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from engine.corpus.limits import MAX_UPLOAD_MEGABYTES
from engine.corpus.readers import columns, find_sources
from engine.corpus.readers.columns import Role
from engine.corpus.readers.documents import document_column, reference_columns
from engine.corpus.readers.rows import Row
from engine.corpus.readers.source import ReadOptions, suffix_of
from engine.corpus.readers.summaries import is_in_doubt, summary_column, summary_rows
from engine.corpus.readers.workbooks import sheet_names
from engine.errors import SumprogError

Guess = TypeVar("Guess")

PREVIEW_ROWS = 5
PREVIEW_CHARACTERS = 300


@dataclass(frozen=True, slots=True)
class Preview:
    """The first rows, and what each column seems to be. An ambiguous one is left for the user.

    `doubts` has, by role, the question to put to them.
    """

    rows: list[Row]
    columns: list[str]
    id: str | None
    document: str | None
    references: tuple[str, ...]
    summary: str | None
    is_summary_in_doubt: bool
    has_programs: bool
    doubts: dict[Role, str]

    @property
    def has_only_summaries(self) -> bool:
        """Whether this looks like a run, such as an exported one, and not like documents."""
        is_lacking = self.document is None and columns.DOCUMENT not in self.doubts
        has_summaries = self.summary and set(self.columns) <= {self.id, self.summary}
        return is_lacking and bool(self.has_programs or has_summaries)

    def cells(self) -> dict[str, list[str]]:
        return {name: [_shown(row.fields.get(name)) for row in self.rows] for name in self.columns}


class Upload:
    """A temporary folder of the files, removed when this object is.

    Only the last part of a name is used, so that no name can reach another path of the server.
    """

    def __init__(self, files: Sequence[tuple[str, BytesIO]]) -> None:
        if sum(content.seek(0, 2) for _, content in files) > MAX_UPLOAD_MEGABYTES * 2**20:
            raise SumprogError(
                f"These files are over the upload limit of {MAX_UPLOAD_MEGABYTES} MB. "
                "Pack them with gzip, or use `sumprog import`."
            )
        self._directory = TemporaryDirectory(prefix="sumprog-upload-")
        self.folder = Path(self._directory.name)
        saved = [self._save(name, content) for name, content in files]
        self.names = [path.name for path in saved]
        self.path = saved[0] if len(saved) == 1 else self.folder

    def sheets(self) -> list[str]:
        if suffix_of(self.path) != ".xlsx":
            return []
        return sheet_names(next(find_sources([self.path], ReadOptions(folder=self.folder))))

    def preview(self, encoding: str | None, sheet: str | None, by_line: bool = False) -> Preview:
        options = ReadOptions(encoding=encoding, sheet=sheet, folder=self.folder)
        by_line = by_line and self.path != self.folder
        sources = find_sources([self.path], options)
        read = (row for source in sources for row in summary_rows(source, by_line))
        if not (rows := list(islice(read, PREVIEW_ROWS))):
            raise SumprogError("There are no rows to import in what was uploaded.")
        names = list(dict.fromkeys(name for row in rows for name in row.fields))
        row = Row(rows[0].place, dict.fromkeys(names) | dict(rows[0].fields))
        doubts: dict[Role, str] = {}

        def guess(role: Role, find: Callable[[], Guess]) -> Guess | None:
            try:
                return find()
            except SumprogError as ambiguity:
                doubts[role] = str(ambiguity)
                return None

        summary = guess(columns.SYSTEM_SUMMARY, lambda: summary_column(row, options))
        has_programs = bool(columns.usual(names, columns.PROGRAM))
        return Preview(
            rows,
            names,
            guess(columns.ID, lambda: row.column(columns.ID)),
            guess(columns.DOCUMENT, lambda: document_column(row, options)),
            guess(columns.REFERENCE, lambda: reference_columns(row, options)) or (),
            summary,
            is_in_doubt(row, summary) and not has_programs,
            has_programs,
            doubts,
        )

    def _save(self, name: str, content: BytesIO) -> Path:
        path = self.folder / PureWindowsPath(name).name
        try:
            with path.open("xb") as file:
                content.seek(0)
                shutil.copyfileobj(content, file)
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or "its name is not valid"
            raise SumprogError(f"Cannot take the file {name!r}: {reason}.") from None
        return path


def _shown(value: Any) -> str:
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False, default=str)
    text = "" if value is None else " ".join(str(value)[:PREVIEW_CHARACTERS].split())
    return text.encode(errors="replace").decode()
