"""A study as tidy tables. People go by their labels; only `workers` has their worker ids."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, fields
from datetime import UTC, datetime

from db.repositories import names, studies
from db.tables.studies import StudyRow
from engine.errors import SumprogError
from study.core.records import label_of
from study.runs.exporting import Record, Rows
from study.service.kinds import KINDS, records_of
from study.service.participants import Participant, list_participants
from study.workspace.workspace import Workspace

_PERSON = ("participant", "status", "exclusion", "consented_at")
_TASK = ("skip_reason", "comment", "started_at", "seconds")
_WORKER = ("worker_id", "status", "done", "minutes", "session_id", "skipped", "flag")
_LOG = ("time", "participant", "phase", "id", "action", "detail")


def export_study(workspace: Workspace, study: str, table: str = "answers") -> Rows:
    """Yield the rows of one table: `answers`, `participants`, `log` or `workers`."""
    if table not in TABLES:
        raise SumprogError(f"A study has no table '{table}'. Use one of: {', '.join(TABLES)}.")
    rows = TABLES[table](workspace, study)
    with workspace.database.read() as session:
        if not (taken_by := names.get(session, StudyRow, study).taken_by):
            return rows
    return Rows(["model", *rows.columns], [{"model": taken_by["model"]} | row for row in rows])


def _answers(workspace: Workspace, study: str) -> Rows:
    """Someone who consented and answered nothing has one row, so that their consent is there."""
    records = records_of(workspace, study)
    kind = KINDS[records.study.kind]
    by_person: dict[int, list[Record]] = {person.id: [] for person in records.participants}
    for (person, task, item), own in kind.export(workspace, records):
        by_person[person.id].append(
            {"id": item.document, **own, "skip_reason": task.skip_reason}
            | {"comment": task.comment, "started_at": _time(task.started_at)}
            | {"seconds": records.clock.seconds_on(task)}
        )
    rows = [
        {
            "participant": label_of(person),
            "status": records.statuses[person.id],
            "exclusion": person.exclusion,
            "consented_at": _time(person.consented_at),
            **row,
        }
        for person in records.participants
        if person.consented_at
        for row in by_person[person.id] or [{}]
    ]
    return Rows([*_PERSON, "id", *kind.columns(records), *_TASK], rows)


def _participants(workspace: Workspace, study: str) -> Rows:
    hidden = ("label", "token", "worker_id", "session_id")
    shown = [field.name for field in fields(Participant) if field.name not in hidden]
    return _people(list_participants(workspace, study), shown)


def _workers(workspace: Workspace, study: str) -> Rows:
    everyone = list_participants(workspace, study)
    return _people([person for person in everyone if person.worker_id], _WORKER)


def _people(people: Sequence[Participant], shown: Sequence[str]) -> Rows:
    rows = []
    for person in people:
        known = asdict(person) | {"consented_at": _time(person.consented_at)}
        rows.append({"participant": person.label} | {name: known[name] for name in shown})
    return Rows(["participant", *shown], rows)


def _log(workspace: Workspace, study: str) -> Rows:
    with workspace.database.read() as session:
        records = records_of(workspace, study)
        lines = [
            (event.created_at, event.participant_id, event.position, event.kind, event.detail)
            for event in studies.events_in(session, records.study.id)
        ] + [
            (
                action.created_at,
                person,
                position,
                f"builder: {action.kind}",
                {"target": action.target},
            )
            for person, position, action in studies.builder_actions_in(session, records.study.id)
        ]
    labels = {person.id: label_of(person) for person in records.people}
    tasks = {(t.participant_id, t.position): t for own in records.tasks.values() for t in own}
    rows = []
    for time, person, position, action, detail in sorted(lines, key=lambda line: line[0]):
        task = tasks.get((person or 0, -1 if position is None else position))
        rows.append(
            {
                "time": _time(time),
                "participant": labels.get(person or 0),
                "phase": task and task.phase,
                "id": records.items[task.item_id].document if task and task.item_id else None,
                "action": action,
                "detail": json.dumps(detail, ensure_ascii=False),
            }
        )
    return Rows(_LOG, rows)


def _time(time: datetime | None) -> str | None:
    return time.replace(tzinfo=UTC).isoformat(timespec="milliseconds") if time else None


TABLES: dict[str, Callable[[Workspace, str], Rows]] = {
    "answers": _answers,
    "participants": _participants,
    "log": _log,
    "workers": _workers,
}
