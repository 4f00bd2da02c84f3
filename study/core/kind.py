"""What a kind of study provides. Consent, checks, links, exports and documents are shared."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from sqlalchemy.orm import Session

from db.tables.studies import ParticipantRow, StudyItemRow, TaskRow
from study.core.assignment import Stop
from study.core.comparison import Measure
from study.core.fields import Layout
from study.core.protocol import StudyProtocol
from study.core.records import Records, Response
from study.core.reporting.report import Findings
from study.core.screens import Screen, Task
from study.runs.browsing import RunInfo
from study.runs.exporting import Record
from study.workspace.workspace import Workspace

P = TypeVar("P", bound=StudyProtocol)


@dataclass(frozen=True, slots=True)
class Grading:
    """The work of a kind's graders. `save` returns whether the grade stands."""

    screen: Callable[[Session, ParticipantRow], Screen]
    save: Callable[[Session, ParticipantRow, str, Mapping[str, Any]], bool]
    undo: Callable[[Session, ParticipantRow, str], None]


@dataclass(frozen=True, slots=True)
class ForModels(Generic[P]):
    """What a kind adds if a model can take it. `measures` are compared with people's.

    `finish` does what the worker would. `examples` counts a path's items that ask nothing.
    """

    measures: Callable[[Records[P]], Iterator[Measure]]
    finish: Callable[[Workspace, Records[P]], None] = lambda workspace, records: None
    examples: Callable[[P], int] = lambda protocol: 0


@dataclass(frozen=True, slots=True)
class Kind(Generic[P]):
    """`next_stop` changes nothing, and returns None when the person has nothing left to do.

    `screen` also shows the `tutorial`'s stops; for one that has an answer it gives the feedback.
    `fields` can read the value of each field that it has yielded. One that is named `preset`
    chooses the defaults of those after it from `presets`.
    `design` tells the plan, and the `findings` what came of it. `columns` are those of `export`.
    `forget` takes a person's words out of whatever copied them, just before they are erased.
    """

    title: str
    protocol: type[P]
    fields: Callable[[Mapping[str, Any], Sequence[RunInfo]], Layout]
    choose_items: Callable[[Workspace, P], list[StudyItemRow]]
    tutorial: Sequence[Stop]
    next_stop: Callable[[Session, ParticipantRow, P, Sequence[TaskRow]], Stop | None]
    screen: Callable[[Workspace, ParticipantRow, P, TaskRow], Task]
    design: Callable[[P, Sequence[StudyItemRow]], str]
    findings: Callable[[Workspace, Records[P]], Findings]
    export: Callable[[Workspace, Records[P]], Iterator[tuple[Response, Record]]]
    columns: Callable[[Records[P]], Sequence[str]]
    arm: Callable[[P, ParticipantRow], str | None] = lambda protocol, person: None
    presets: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    grading: Grading | None = None
    for_models: ForModels[P] | None = None
    progress_note: Callable[[Records[P]], str] = lambda records: ""
    forget: Callable[[Session, ParticipantRow], None] = lambda session, person: None
