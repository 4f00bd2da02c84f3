"""Chooses a reader by the file's name."""

from collections.abc import Iterator
from pathlib import Path

from engine.corpus.document import Document
from engine.corpus.readers.authors import is_authors_file, read_authors_file
from engine.corpus.readers.delimited import read_delimited
from engine.corpus.readers.json_lines import read_json_lines
from engine.corpus.readers.rows import ReadOptions, Row, document_from
from engine.errors import SumprogError

READERS = {".jsonl": read_json_lines, ".csv": read_delimited, ".tsv": read_delimited}


def read_rows(path: Path, encoding: str | None = None) -> Iterator[Row]:
    if not path.exists():
        raise SumprogError(f"{path} does not exist.")
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix not in READERS:
        raise SumprogError(f"Cannot read {path}: its name must end in {', '.join(READERS)}.")
    if suffix == ".tsv" and is_authors_file(path, encoding):
        return read_authors_file(path, encoding)
    return READERS[suffix](path, encoding)


def read_documents(path: Path, options: ReadOptions | None = None) -> Iterator[Document]:
    options = options or ReadOptions()
    return (document_from(row, options) for row in read_rows(path, options.encoding))
