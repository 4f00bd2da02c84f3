"""Takes the actions that a person's browser sends, each for the screen that it was made on.

An action may come twice, or after its screen has gone. The first does no harm, and the second is
answered with what was kept in its place. Nothing here depends on how the actions travel.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, Literal

from pydantic import ConfigDict, Field

from db.database import StorageError
from db.repositories import drafts
from db.tables.studies import ParticipantRow
from engine.errors import SumprogError
from engine.program.notation import parse_program
from engine.validation import Settings
from study.builder.builder import Action, Builder, Saved
from study.builder.draft import in_words
from study.core.screens import Exercise, Form
from study.service import journey
from study.service.kinds import protocol_of
from study.workspace.workspace import Workspace

NOT_TAKEN = "That was not saved: the study is no longer taking answers on that screen."
ELSEWHERE = "What you did here was not saved: this was already {} in another tab or browser."

Sent = Mapping[str, Any]
Outcomes = Iterator[tuple[Sent, str]]


class Reply(Settings):
    """An action that is not the builder's."""

    model_config = ConfigDict(extra="ignore")

    screen: str = Field(max_length=64)
    kind: Literal[
        "enter", "answer", "comment", "skip", "back", "retry", "decline", "reconsider", "take back"
    ]
    values: dict[str, Any] = Field(default_factory=dict)
    text: str = ""
    target: str = Field(default="", max_length=64)


def take_replies(workspace: Workspace, person: ParticipantRow, sent: Sequence[Sent]) -> Outcomes:
    """Yield each action once it is committed, with nothing, or refused, with the reason."""
    for (key, builds), group in groupby(sent, lambda a: (str(a.get("screen")), "revision" in a)):
        if builds:
            yield from _take_building(workspace, person, key, list(group))
            continue
        for action in group:
            try:
                yield action, _take_reply(workspace, person, Reply.checked(action, "The page"))
            except StorageError:
                raise
            except SumprogError as error:
                yield action, str(error)


def take_actions(builder: Builder, sent: Sequence[Sent]) -> Outcomes:
    """Do the same for a builder's actions, in one transaction."""
    return outcomes_of(builder.record, sent)


def outcomes_of(record: Callable[[Sequence[Action]], Saved], sent: Sequence[Sent]) -> Outcomes:
    fields = Action.model_fields.keys()
    try:
        actions = [Action.checked({k: a[k] for k in fields & a}, "The builder") for a in sent]
    except SumprogError as error:
        yield from ((action, str(error)) for action in sent)
        return
    if actions:
        saved = record(actions)
        yield from ((a, saved.refusal if a["id"] in saved.refused_ids else "") for a in sent)


def _take_building(
    workspace: Workspace, person: ParticipantRow, key: str, sent: Sequence[Sent]
) -> Outcomes:
    screen = journey.current_screen(workspace, person)
    if isinstance(screen, Exercise) and screen.key == key:
        yield from take_actions(screen.builder, sent)
        return
    with workspace.database.read() as session:
        task = journey.task_with(session, person, key)
        rows = drafts.actions_of(session, task.draft_id) if task and task.draft_id else []
    stored, kept = [action_id for action_id, _, _ in rows], _what_was_kept(workspace, person, key)
    yield from ((action, "" if action.get("id") in stored else kept) for action in sent)


def _take_reply(workspace: Workspace, person: ParticipantRow, reply: Reply) -> str:
    where = workspace, person, reply.screen
    match reply.kind:
        case "enter" | "answer":
            is_kept = journey.respond(*where, reply.values, submit=reply.kind == "answer")
        case "skip":
            is_kept = journey.skip(*where, reply.text)
        case "comment":
            return "" if journey.comment(*where, reply.text) else NOT_TAKEN
        case _:
            journey.command(*where, reply.kind, reply.target)
            return ""
    return "" if is_kept else _what_was_kept(*where)


def _what_was_kept(workspace: Workspace, person: ParticipantRow, key: str) -> str:
    if person.is_grader:
        return f"{ELSEWHERE.format('graded')} The grade from there was kept."
    with workspace.database.read() as session:
        task = journey.task_with(session, person, key)
        if task is None or not (task.answer or task.finished_at):
            return NOT_TAKEN
        if not task.answer:
            return f"{ELSEWHERE.format('skipped')} It stays skipped."
        kept = f"{ELSEWHERE.format('answered')} The answer from there was kept"
        if task.draft_id:
            return f"{kept}: {in_words(parse_program(task.answer['program']))}."
        form = journey.screen_of(workspace, person, protocol_of(person.study), task)
    if isinstance(form, Form) and any(question.name in task.answer for question in form.questions):
        return f"{kept}: {form.in_words(task.answer)}."
    return f"{kept}."
