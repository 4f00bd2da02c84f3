"""What a run's export holds beside each summary and its program."""

import json
from contextlib import suppress
from typing import Annotated, Any

from pydantic import ConfigDict, Field

from engine.corpus.readers.rows import Row
from engine.spreadsheets import unguarded
from engine.validation import Settings

Name = Annotated[str, Field(max_length=500)]
Probability = Annotated[float, Field(ge=0, le=1)]
Number = Annotated[int, Field(ge=1)]
Offset = Annotated[int, Field(ge=0)]

SENTENCE_FIELDS = ("support", "unsupported", "evidence", "framing")
PREFIXES = {"document": "", "target": "target_", "reference": "reference_"}
_TEXTS = ("made_by", "reconstruction_of", "note", "digest")


class CheckedSentences(Settings):
    support: tuple[Probability, ...] = ()
    unsupported: tuple[list[tuple[Offset, Offset]], ...] = ()
    evidence: tuple[list[Number], ...] = ()
    framing: tuple[Name | None, ...] = ()


class CheckedStep(Settings):
    model_config = ConfigDict(extra="ignore")

    support: Probability | None = None
    dropped_by: Name | None = None


class Exported(Settings):
    """`checked_by` has the fact check's signature for each kind of verdict that the record holds.

    `digest` is of the texts that the sources and the verdicts are about.
    """

    model_config = ConfigDict(coerce_numbers_to_str=True)

    made_by: Name | None = None
    reconstruction_of: Name | None = None
    target: tuple[str, ...] = ()
    sources: tuple[list[Number], ...] = ()
    caveats: tuple[Name, ...] = ()
    bookmarked: bool = False
    note: str = ""
    digest: Name = ""
    checked_by: dict[Name, Name] = Field(default_factory=dict)
    steps: tuple[CheckedStep, ...] = ()
    sentences: dict[str, CheckedSentences] = Field(default_factory=dict)


def exported_in(row: Row) -> Exported | None:
    """Other files have columns of these names too, so only an export's are read."""
    names = row.fields.keys()
    if not (names >= {"program", "steps", "framing"} and names & {"digest", "reconstruction_of"}):
        return None
    values = _values(row, {name: name for name in Exported.model_fields.keys() - {"sentences"}})
    values["sentences"] = {
        kind: _values(row, {name: prefix + name for name in SENTENCE_FIELDS})
        for kind, prefix in PREFIXES.items()
    }
    values["sentences"]["reference"] |= _values(row, {"framing": "framing"})
    if nested := [name for name in names if name.startswith("checked_by.")]:
        values["checked_by"] = {name.partition(".")[2]: row.fields[name] for name in nested}
    exported = Exported.checked(values, row.place)
    for text in (*exported.target, *exported.caveats, *exported.checked_by.values()):
        row.checked(text)
    return exported


def _values(row: Row, columns: dict[str, str]) -> dict[str, Any]:
    """Leave out what is empty. A CSV file holds lists as JSON, and guards text like a formula."""
    is_table = isinstance(row.fields.get("summary"), str)
    values = {}
    for name, column in columns.items():
        value = row.fields.get(column)
        if isinstance(value, str) and name in _TEXTS:
            value = row.checked(unguarded(value) if is_table else value).replace("\0", "")
        elif isinstance(value, str):
            with suppress(ValueError, RecursionError):  # The model then says what is wrong.
                value = json.loads(value)
        if value not in (None, ""):
            values[name] = value
    return values
