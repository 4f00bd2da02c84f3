"""The names that columns usually have."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from engine.corpus.sentences import tidied


class Role(NamedTuple):
    """What a column is for. An earlier tier wins, and two names of one tier are ambiguous."""

    noun: str
    option: str
    tiers: tuple[tuple[str, ...], ...]


ID = Role("id", "--id-column", (("id",), ("docid", "documentid", "articleid", "bbcid")))
DOCUMENT = Role(
    "document",
    "--document-column",
    (("sentences",), ("document", "article", "text"), ("sourcetext", "articletext", "dialogue")),
)
REFERENCE = Role(
    "reference summary",
    "--summary-column",
    (
        ("reference", "referencesummary", "goldsummary"),
        ("highlights", "summary"),
        ("abstract", "target", "tgt"),
    ),
)
SYSTEM_SUMMARY = Role(
    "summary",
    "--summary-column",
    (
        ("prediction", "generatedsummary", "systemsummary", "modelsummary", "decoded"),
        ("summary",),
        ("output", "candidate", "hypothesis"),
    ),
)
# By itself, `source` more often names a publisher.
SOURCE_OF_TARGET = Role("document", "--document-column", (("source", "src"),))
TARGET = Role("reference summary", "--summary-column", (("target", "tgt"),))
PROGRAM = Role("program", "one column of that name", (("program",),))
STEPS = Role("steps", "one column of that name", (("steps",),))

_ROLES = (ID, DOCUMENT, REFERENCE, SYSTEM_SUMMARY, SOURCE_OF_TARGET, PROGRAM)
USUAL_NAMES = frozenset(name for role in _ROLES for tier in role.tiers for name in tier)


def plain(name: str) -> str:
    """Return what `Doc ID`, `doc_id` and `docId` have in common."""
    return re.sub(r"[\s_-]", "", tidied(name)).casefold()


def named(columns: Collection[str], name: str) -> tuple[str, ...]:
    """Return the columns that a user may mean by `name`."""
    return (name,) if name in columns else _matching(tuple(columns), ((plain(name),),))


def usual(columns: Collection[str], role: Role) -> tuple[str, ...]:
    return _matching(tuple(columns), role.tiers)


@lru_cache(maxsize=64)
def _matching(columns: tuple[str, ...], tiers: tuple[tuple[str, ...], ...]) -> tuple[str, ...]:
    found = (tuple(column for column in columns if plain(column) in tier) for tier in tiers)
    return next(filter(None, found), ())
