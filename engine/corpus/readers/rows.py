"""What every reader yields, and how its named fields become a document."""

import ast
import hashlib
import json
import re
import warnings
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from engine.corpus.document import Document
from engine.corpus.limits import MAX_COLUMNS, MAX_ID_CHARACTERS, MAX_TEXT_CHARACTERS
from engine.corpus.readers import columns
from engine.corpus.readers.source import ReadOptions
from engine.corpus.sentences import split_sentences, tidied
from engine.errors import SumprogError
from engine.limits import MAX_SENTENCE_CHARACTERS, MAX_SENTENCES_PER_DOCUMENT

COLUMNS_TO_LIST = 30
_MISSING = re.compile(
    r"(?i:nan|n/a|null)|NA|None|<NA>|#(?:N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!)"
)
_STRING = r"""(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")"""
_PRINTED_LIST = re.compile(rf"\[\s*+(?:{_STRING}\s*+,?\s*+)*+\]")
_HALF_CHARACTER = re.compile(r"[\ud800-\udfff]")


class Row(NamedTuple):
    """A record of a file. `place` names the file and the line, for messages."""

    place: str
    fields: Mapping[str, Any]

    def column(
        self, role: columns.Role, chosen: str | None = None, taken: Collection[str] = ()
    ) -> str | None:
        """Return the chosen column, or else the one with a usual name that is not `taken`."""
        if chosen == "":
            return None
        if chosen is None:
            others = {one for name in taken for one in columns.named(self.fields, name)}
            found = columns.usual([name for name in self.fields if name not in others], role)
        elif not (found := columns.named(self.fields, chosen)):
            raise self.error(f"there is no column '{chosen}'. The columns are: {self.names()}.")
        if len(found) > 1:
            raise self.error(
                f"both '{found[0]}' and '{found[1]}' could be the {role.noun}. "
                f"Choose with {role.option}."
            )
        return next(iter(found), None)

    def names(self) -> str:
        shown = [name[:40] for name in self.fields][:COLUMNS_TO_LIST]
        return ", ".join(shown + ["…"] * (len(self.fields) > COLUMNS_TO_LIST))

    def identifier(self, column: str | None) -> str:
        value = self.fields.get(column) if column else None
        if isinstance(value, list | dict | bytes):
            raise self.error(f"the id in '{column}' is neither text nor a number.")
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        key = "" if _is_missing(value) and not isinstance(value, str) else tidied(str(value))
        if len(key) > MAX_ID_CHARACTERS:
            raise self.error(f"the id is over the limit of {MAX_ID_CHARACTERS} characters.")
        return self.checked(key)

    def sentences(self, column: str | None) -> tuple[str, ...]:
        """Return a list of sentences as it is given, or split a text."""
        value = self.fields.get(column) if column else None
        if _is_missing(value):
            return ()
        if isinstance(value, str):
            listed = _printed_list(self.checked(value).strip())
            if listed is None:
                return within_limits(split_sentences(value), self.place)
            value = listed
        if not isinstance(value, list) or not all(isinstance(one, str) for one in value):
            raise self.error(f"'{column}' is neither text nor a list of sentences.")
        self.checked("".join(value))
        return within_limits(tuple(filter(None, map(tidied, value))), self.place)

    def checked(self, text: str) -> str:
        if len(text) > MAX_TEXT_CHARACTERS:
            raise self.error(f"a text is over the limit of {MAX_TEXT_CHARACTERS:,} characters.")
        if half := _HALF_CHARACTER.search(text):
            raise self.error(f"{half[0]!a} is only half of a character. Remove it.")
        return text

    def error(self, problem: str) -> SumprogError:
        return SumprogError(f"{self.place}: {problem}")


class DocumentColumns(NamedTuple):
    id: str | None
    document: str | None
    reference: str | None


def row_of_object(place: str, record: Mapping[str, Any]) -> Row:
    """Return a row in which `{"systems": {"bart": ...}}` is the column `systems.bart`."""
    fields: dict[str, Any] = {}
    for name, value in record.items():
        if isinstance(value, dict) and value and columns.plain(name) not in columns.USUAL_NAMES:
            fields |= {f"{name}.{key}": inner for key, inner in value.items()}
        else:
            fields[name] = value
    check_width(len(fields), place)
    row = Row(place, fields)
    row.checked("".join(fields))
    return row


def check_width(count: int, place: str) -> None:
    if count > MAX_COLUMNS:
        raise SumprogError(f"{place}: over the limit of {MAX_COLUMNS:,} columns.")


def within_limits(sentences: tuple[str, ...], place: str) -> tuple[str, ...]:
    if len(sentences) > MAX_SENTENCES_PER_DOCUMENT:
        raise SumprogError(f"{place}: over the limit of {MAX_SENTENCES_PER_DOCUMENT:,} sentences.")
    if any(len(sentence) > MAX_SENTENCE_CHARACTERS for sentence in sentences):
        raise SumprogError(
            f"{place}: a sentence is over the limit of {MAX_SENTENCE_CHARACTERS:,} characters."
        )
    return sentences


def document_columns(row: Row, options: ReadOptions) -> DocumentColumns:
    taken = options.named_columns
    document = row.column(columns.DOCUMENT, options.document_column, taken)
    if document is None and columns.usual(row.fields, columns.TARGET):
        document = row.column(columns.SOURCE_OF_TARGET, None, taken)
    return DocumentColumns(
        row.column(columns.ID, options.id_column, taken),
        document,
        row.column(columns.REFERENCE, options.summary_column, taken),
    )


def document_from(row: Row, options: ReadOptions) -> Document:
    """Return the row's document. One with no id is named after its content."""
    found = document_columns(row, options)
    if found.document is None:
        raise row.error(
            f"no column holds the document. The columns are: {row.names()}. "
            "Name one with --document-column."
        )
    sentences, reference = row.sentences(found.document), row.sentences(found.reference)
    content = hashlib.sha256(json.dumps([sentences, reference]).encode()).hexdigest()[:12]
    return Document(row.identifier(found.id) or content, sentences, reference)


def _is_missing(value: Any) -> bool:
    """Whether the value is what JSON, pandas, R or a spreadsheet writes in place of one."""
    is_scalar = isinstance(value, str | float)
    return value is None or (is_scalar and bool(_MISSING.fullmatch(str(value).strip())))


def _printed_list(text: str) -> list[str] | None:
    """Return the strings of a list that JSON, Python or NumPy printed into one cell."""
    if not _PRINTED_LIST.fullmatch(text):
        return None
    try:
        return list(json.loads(text))
    except ValueError:
        pass
    # One at a time, because NumPy prints no commas and Python would then join the strings.
    try:
        with warnings.catch_warnings(action="ignore"):
            return [ast.literal_eval(one) for one in re.findall(_STRING, text)]
    except (ValueError, SyntaxError):
        return None
