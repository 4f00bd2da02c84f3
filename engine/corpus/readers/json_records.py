"""JSON and JSON Lines. Either ending is used for either, so the content decides."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from engine.corpus.limits import MAX_RECORD_CHARACTERS
from engine.corpus.readers import columns
from engine.corpus.readers.rows import Row, row_of_object
from engine.corpus.readers.source import Source, too_long
from engine.errors import SumprogError

_SPACE = re.compile(r"[\s\ufeff]*")
_DECODER = json.JSONDecoder(strict=False)
_LONGEST_TOKEN = len(r"\ud83d\ude80")


def read_json(source: Source) -> Iterator[Row]:
    stream = _Stream(source)
    is_first = True
    while stream.peek():
        if stream.take("["):
            yield from _array(stream)
        else:
            place, record = stream.place, stream.record()
            if is_first and not stream.peek():
                yield from _whole_file(place, record, source)
            else:
                yield row_of_object(place, record)
        is_first = False


def _array(stream: "_Stream") -> Iterator[Row]:
    number = 0
    while not stream.take("]"):
        number += 1
        yield row_of_object(f"{stream.place}, record {number}", stream.record())
        if not stream.take(",") and stream.peek() != "]":
            raise SumprogError(f"{stream.place}: not JSON (a ',' or a ']' is missing).")


def _whole_file(place: str, whole: Mapping[str, Any], source: Source) -> Iterator[Row]:
    records = _records_in(whole, source)
    if records is None:
        return iter([row_of_object(place, whole)])
    numbered = enumerate(records, start=1)
    return (row_of_object(f"{source.name}, record {at}", record) for at, record in numbered)


def _records_in(whole: Mapping[str, Any], source: Source) -> Iterator[dict[str, Any]] | None:
    """Return the records of an object that holds many, or None if it is one record."""
    wanted = columns.USUAL_NAMES | set(map(columns.plain, source.options.named_columns))
    has_columns = not wanted.isdisjoint(map(columns.plain, whole))
    values = list(whole.values())
    lists = {name: one for name, one in whole.items() if isinstance(one, list) and one}
    wrapped = [name for name, one in lists.items() if all(isinstance(item, dict) for item in one)]
    is_record = columns.usual(whole, columns.DOCUMENT) or columns.usual(whole, columns.PROGRAM)
    if wrapped and not is_record and source.options.document_column not in whole:
        if len(wrapped) > 1:
            raise source.error(f"both '{wrapped[0]}' and '{wrapped[1]}' list records. Keep one.")
        return iter(lists[wrapped[0]])
    if values and all(isinstance(one, dict) for one in values):
        if has_columns:  # pandas writes {column: {row: value}}.
            labels = dict.fromkeys(label for one in values for label in one)
            return ({name: one.get(label) for name, one in whole.items()} for label in labels)
        return (
            one if columns.usual(one, columns.ID) else {"id": key, **one}
            for key, one in whole.items()
        )
    # Only a list of ids tells a list of documents from one document's list of sentences.
    if columns.usual(lists, columns.ID) and len(lists) == len(whole):
        if len(set(map(len, values))) > 1:
            raise source.error("its columns are lists of different lengths.")
        return (dict(zip(whole, cells, strict=True)) for cells in zip(*values, strict=True))
    return None


class _Stream:
    """Decodes one value at a time, so that an array of any length needs little memory."""

    def __init__(self, source: Source) -> None:
        self.name, self.chunks = source.name, source.chunks()
        self.text, self.at, self.line = "", 0, 1

    @property
    def place(self) -> str:
        self.peek()
        return f"{self.name}, line {self.line}"

    def peek(self) -> str:
        """Return the next character that is not a space, or nothing at the end."""
        while True:
            if space := _SPACE.match(self.text, self.at):
                self._advance(space.end())
            if self.at < len(self.text) or not self._read_more():
                return self.text[self.at : self.at + 1]

    def take(self, character: str) -> bool:
        found = self.peek() == character
        self.at += found
        return found

    def record(self) -> dict[str, Any]:
        place = self.place
        if self.peek() != "{":
            found = repr(self.text[self.at : self.at + 20]) if self.peek() else "the end"
            raise SumprogError(f"{place}: expected a JSON object, and found {found}.")
        while True:
            try:
                record, end = _DECODER.raw_decode(self.text, self.at)
            except json.JSONDecodeError as error:
                is_cut = len(self.text) - error.pos <= _LONGEST_TOKEN or "Unterminated" in error.msg
                if is_cut and len(self.text) - self.at > MAX_RECORD_CHARACTERS:
                    raise too_long(place) from None
                near = self.text[max(self.at, error.pos - 20) : error.pos + 20]
                if not is_cut or not self._read_more():
                    problem = error.msg.removesuffix(" at")
                    raise SumprogError(f"{place}: not JSON ({problem} near {near!r}).") from None
            except (RecursionError, ValueError):
                raise SumprogError(f"{place}: it nests too deep, or has a huge number.") from None
            else:
                if end - self.at > MAX_RECORD_CHARACTERS:
                    raise too_long(place)
                self._advance(end)
                return dict(record)

    def _advance(self, end: int) -> None:
        self.line += self.text.count("\n", self.at, end)
        self.at = end

    def _read_more(self) -> bool:
        """Double what is in hand, so that a long record is not parsed over and over."""
        pieces, size = [self.text[self.at :]], 0
        for chunk in self.chunks:
            pieces.append(chunk)
            if (size := size + len(chunk)) > len(pieces[0]):
                break
        self.text, self.at = "".join(pieces), 0
        return size > 0
