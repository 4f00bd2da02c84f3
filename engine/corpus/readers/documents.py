"""How a row's columns become a document with its references."""

import hashlib
import json
from collections.abc import Sequence
from typing import NamedTuple

from engine.corpus.document import Document
from engine.corpus.readers import columns
from engine.corpus.readers.cells import Text, texts_in
from engine.corpus.readers.rows import Row, within_limits
from engine.corpus.readers.source import ReadOptions
from engine.corpus.sentences import split_sentences, tidied

MADE_ID_CHARACTERS = 12
LONGEST_PUBLISHER = 40
# An item of a list that is longer than this, in both ways, is hardly a sentence.
LONG_ITEM_CHARACTERS, LONG_ITEM_SENTENCES = 400, 3


class DocumentColumns(NamedTuple):
    id: str | None
    document: str | None
    references: tuple[str, ...]


def document_column(row: Row, options: ReadOptions) -> str | None:
    taken = options.named_columns
    if column := row.column(columns.DOCUMENT, options.document_column, taken):
        return column
    # By itself, `source` more often names a publisher.
    source = row.column(columns.SOURCE, None, taken)
    if source and columns.usual(row.fields, columns.TARGET):
        return source
    if column := row.column(columns.RARER_DOCUMENT, None, taken):
        return column
    value = row.fields.get(source or "")
    is_name = isinstance(value, str) and len(value) <= LONGEST_PUBLISHER and value[-1:] not in ".!?"
    return None if is_name else source


def reference_columns(row: Row, options: ReadOptions) -> tuple[str, ...]:
    chosen, taken = options.summary_column, options.named_columns
    if chosen and not columns.named(row.fields, chosen):
        return tuple(
            filter(None, (row.column(columns.REFERENCE, name) for name in chosen.split(",")))
        )
    first = row.column(columns.REFERENCE, chosen, taken)
    if chosen is None:
        if numbered := columns.numbered_references(row.others(taken), first):
            return numbered
        first = first or row.column(columns.RARER_REFERENCE, None, taken)
    return (first,) if first else ()


def document_columns(row: Row, options: ReadOptions) -> DocumentColumns:
    return DocumentColumns(
        row.column(columns.ID, options.id_column, options.named_columns),
        document_column(row, options),
        reference_columns(row, options),
    )


def document_from(row: Row, options: ReadOptions) -> Document:
    """Return the row's document. One with no id is named after its content."""
    found = document_columns(row, options)
    if found.document is None and columns.usual(row.fields, columns.PROGRAM):
        raise row.error(
            "this looks like an exported run, which holds no documents. Import its corpus first, "
            "then this file with `sumprog import-run`."
        )
    if found.document is None:
        raise row.error(
            f"no column holds the document. The columns are: {row.names()}. "
            "Name one with --document-column."
        )
    text = as_meant(row.text(found.document), found.document, options)
    sentences = within_limits(options.cleaner.document(text), row.place, isinstance(text, list))
    cleaned = map(options.cleaner.summary, _references(row, found.references, options))
    reference, *others = [within_limits(text, row.place) for text in cleaned if text] or [()]
    content = hashlib.sha256(json.dumps([sentences, reference, *others]).encode()).hexdigest()
    key = row.identifier(found.id) or content[:MADE_ID_CHARACTERS]
    return Document(key, sentences, reference, tuple(others))


def as_meant(text: Text, column: str, options: ReadOptions) -> Text:
    """A list may hold sentences, or paragraphs or whole articles."""
    if isinstance(text, str):
        return text
    if options.split_lists:
        return "\n\n".join(text)
    long = (item for item in text if len(item) > LONG_ITEM_CHARACTERS)
    if not columns.holds_sentences(column) and any(
        len(split_sentences(item)) >= LONG_ITEM_SENTENCES for item in long
    ):
        options.assume(
            f"Took each item of '{column}' as one sentence, though some are much longer. "
            "If they are paragraphs or articles, add --split-lists."
        )
    return text


def spelling(text: Text | Sequence[str]) -> str:
    """Return a hash of the characters, which is the same wherever the sentences end."""
    joined = tidied(text if isinstance(text, str) else " ".join(text))
    return hashlib.sha256(joined.replace(" ", "").encode()).hexdigest()[:24]


def _references(row: Row, names: Sequence[str], options: ReadOptions) -> list[Text]:
    if len(names) > 1 and options.summary_column is None:
        options.assume(
            f"Took {', '.join(names)} as alternative references. To take only one, name it with "
            "--summary-column."
        )
    texts = [text for name in names for text in _alternatives(row, name, options)]
    if len(texts) == 1 and options.summary_column is None:
        # Our exports and GEM's files have the first again, among all of them.
        match texts_in(row.fields.get("references")):
            case [first, *_] as every if first == texts[0]:
                return row.texts("references") if len(every) > 1 else texts
            case [[first, *_] as every] if first == texts[0]:
                return [row.checked(text) for text in every]
    return texts


def _alternatives(row: Row, column: str, options: ReadOptions) -> list[Text]:
    match row.texts(column):
        case [[_, _, *_] as items] if options.references_are_alternatives:
            return list(items)
        case [[_, _, *_] as items] if columns.holds_alternatives(column):
            options.assume(f"Took each list in '{column}' as alternative references.")
            return list(items)
        case [list(items)]:
            if len(items) > 1 and not columns.holds_sentences(column):
                options.assume(
                    f"Took each list in '{column}' as the sentences of one reference. "
                    "If they are alternatives, add --references-are-alternatives."
                )
            return ["\n\n".join(items) if options.split_lists else items]
        case texts:
            return texts
