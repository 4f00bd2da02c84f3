"""Finds summaries by the words of their id, document, reference, summary or target.

The index is the table `output_text`, which the first migration makes and triggers keep: FTS5 on
SQLite, a tsvector on PostgreSQL. Each row also holds the word `inrunN`, for its run.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import ColumnElement, and_, column, func, literal_column, table
from sqlalchemy import text as sql
from sqlalchemy.orm import Session

OUTPUT_TEXT = table("output_text", column("rowid"), column("words"))
_TERM = re.compile(r'"([^"]*)"|([^\s"]+)')

# The words of a document's summaries, as the triggers write them.
_SQLITE_ROWS = """id, 'inrun' || run_id || ' ' || (
    SELECT group_concat(value, ' ') FROM (
        SELECT key AS value FROM documents WHERE id = :id
        UNION ALL SELECT value FROM documents, json_each(sentences) WHERE documents.id = :id
        UNION ALL SELECT value FROM documents, json_each(reference) WHERE documents.id = :id
        UNION ALL SELECT value FROM json_each(outputs.summary)
        UNION ALL SELECT value FROM json_each(outputs.target)
    )
) FROM outputs WHERE document_id = :id AND error IS NULL"""
_SQLITE_REMOVE = (
    f"INSERT INTO output_text (output_text, rowid, words) SELECT 'delete', {_SQLITE_ROWS}"
)
_SQLITE_ADD = f"INSERT INTO output_text (rowid, words) SELECT {_SQLITE_ROWS}"
_POSTGRESQL_ADD = """UPDATE output_text SET words = words || (
    SELECT to_tsvector('output_words', regexp_replace(string_agg(sentence, ' '), :marks, ' ', 'g'))
    FROM documents, json_array_elements_text(reference) AS sentence WHERE id = :id
) WHERE rowid IN (SELECT id FROM outputs WHERE document_id = :id)"""


@contextmanager
def adding_reference(session: Session, document_id: int) -> Iterator[None]:
    """SQLite's index keeps no text, so a row is removed by naming the words that it had."""
    if session.get_bind().dialect.name == "sqlite":
        session.execute(sql(_SQLITE_REMOVE), {"id": document_id})
        yield
        session.execute(sql(_SQLITE_ADD), {"id": document_id})
    else:
        yield
        session.execute(sql(_POSTGRESQL_ADD), {"id": document_id, "marks": "[[:punct:]]"})


def terms_of(text: str) -> list[str]:
    """Return the words and the phrases in quotes. Nothing else that is typed has a meaning."""
    printable = "".join(character if character.isprintable() else " " for character in text)
    typed = _TERM.findall(printable.replace("“", '"').replace("”", '"'))
    return [term for phrase, word in typed if any(map(str.isalnum, term := phrase or word))]


def matches(session: Session, text: str, run_id: int | None = None) -> ColumnElement[bool]:
    terms = terms_of(text) + ([] if run_id is None else [f"inrun{run_id}"])
    words = OUTPUT_TEXT.c.words
    if session.get_bind().dialect.name == "sqlite":
        return words.bool_op("MATCH")(" ".join(f'"{term}"' for term in terms))
    configuration: ColumnElement[Any] = literal_column("'output_words'")
    plain = (func.regexp_replace(term, "[[:punct:]]", " ", "g") for term in terms)
    return and_(
        *(words.bool_op("@@")(func.phraseto_tsquery(configuration, word)) for word in plain)
    )
