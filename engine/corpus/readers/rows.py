"""What every reader shares: opening a file, and turning named fields into documents."""

import gzip
import hashlib
import json
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from engine.corpus.document import Document
from engine.corpus.sentences import split_sentences
from engine.errors import SumprogError
from engine.limits import MAX_SENTENCE_CHARACTERS, MAX_SENTENCES_PER_DOCUMENT

ID_COLUMNS = ("id", "doc_id", "document_id")
DOCUMENT_COLUMNS = ("sentences", "document", "article", "text")
SUMMARY_COLUMNS = ("reference", "highlights", "summary")


@dataclass(frozen=True, slots=True)
class ReadOptions:
    document_column: str | None = None
    summary_column: str | None = None
    encoding: str | None = None


class Row(NamedTuple):
    """A record of a file. `place` names the file and the line, for messages."""

    place: str
    fields: Mapping[str, Any]

    def column(self, usual: Sequence[str], chosen: str | None = None) -> str | None:
        """Return the name of the chosen column or else of a usual one, in any letter case."""
        present = {name.strip().lower(): name for name in self.fields}
        if chosen is not None and chosen.lower() not in present:
            raise self.error(f"there is no column '{chosen}'. The columns are: {self.names()}.")
        wanted = usual if chosen is None else [chosen.lower()]
        return next((present[name] for name in wanted if name in present), None)

    def names(self) -> str:
        return ", ".join(name[:40] for name in self.fields)

    def identifier(self) -> str:
        value = self.fields.get(self.column(ID_COLUMNS) or "")
        return "" if value is None else str(value).strip()

    def sentences(self, column: str | None) -> tuple[str, ...]:
        """Return a list of sentences as it is given, or split a text."""
        value = self.fields.get(column) if column else None
        if value is None or isinstance(value, str):
            sentences = split_sentences(value or "")
        elif isinstance(value, list) and all(isinstance(one, str) for one in value):
            sentences = tuple(" ".join(one.split()) for one in value if one.strip())
        else:
            raise self.error(f"'{column}' is neither text nor a list of sentences.")
        return within_limits(sentences, self.place)

    def error(self, problem: str) -> SumprogError:
        return SumprogError(f"{self.place}: {problem}")


def within_limits(sentences: tuple[str, ...], place: str) -> tuple[str, ...]:
    if len(sentences) > MAX_SENTENCES_PER_DOCUMENT:
        raise SumprogError(f"{place}: over the limit of {MAX_SENTENCES_PER_DOCUMENT:,} sentences.")
    if any(len(sentence) > MAX_SENTENCE_CHARACTERS for sentence in sentences):
        raise SumprogError(
            f"{place}: a sentence is over the limit of {MAX_SENTENCE_CHARACTERS:,} characters."
        )
    return sentences


def read_lines(path: Path, encoding: str | None) -> Iterator[str]:
    """Yield the lines of a text file, gzipped or not, with their line ends."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding=encoding or "utf-8-sig", newline="") as file:
            yield from file
    except UnicodeError:
        raise SumprogError(
            f"{path} is not {encoding or 'UTF-8'} text. Save it as UTF-8, "
            "or name its encoding, as in --encoding cp1252."
        ) from None
    except LookupError:
        raise SumprogError(f"--encoding {encoding} is not a known encoding.") from None
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise SumprogError(f"Cannot read {path}: {reason}.") from None


def document_from(row: Row, options: ReadOptions) -> Document:
    """Return the row's document. One with no id is named after its content."""
    text_column = row.column(DOCUMENT_COLUMNS, options.document_column)
    if text_column is None:
        raise row.error(
            f"no column holds the document. The columns are: {row.names()}. "
            "Name one with --document-column."
        )
    sentences = row.sentences(text_column)
    reference = row.sentences(row.column(SUMMARY_COLUMNS, options.summary_column))
    content = hashlib.sha256(json.dumps([sentences, reference]).encode()).hexdigest()[:12]
    return Document(row.identifier() or content, sentences, reference)
