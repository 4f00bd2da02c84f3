"""Shows a participant's current screen, or a builder by itself, and saves what comes back."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

from db.tables.studies import ParticipantRow
from study.builder.builder import Builder
from study.builder.outputs import Outputs
from study.builder.typed_text import MAX_ANSWER_CHARACTERS
from study.core.screens import Screen
from study.service.journey import current_screen
from study.service.kinds import protocol_of
from study.service.replies import take_actions, take_replies
from study.workspace.workspace import Workspace
from ui.web.components.outbox.transport import Receipt, received, show_connected
from ui.web.components.task.screens import Shown, shown_builder, shown_screen

KEY = "task"
STYLES = ("task", "reader", "builder", "form")
SCRIPTS = ("dom", "trees", "reader", "aside", "builder", "example", "form", "ending", "task")
MARGIN_PIXELS = 18
COMMENT = {
    "kind": "comment",
    "label": "Comment",
    "title": "Comment on this item",
    "question": "What should the researchers know?",
    "button": "Save and go back",
}
SKIP = {
    "kind": "skip",
    "label": "Skip",
    "title": "Skip this item",
    "text": "You cannot answer an item once you have skipped it.",
    "question": "Why are you skipping it?",
    "button": "Skip it",
}


def show_path(
    workspace: Workspace, person: ParticipantRow, preview_pixels: int = 0, link: str = ""
) -> None:
    """`preview_pixels` is the height of what a preview shows above.

    With the query of the person's `link`, the page posts its actions to the route. They still come
    here from a preview, and from a tab that has been open since an earlier release.
    """
    outbox = outbox_of(person)
    receipt = receipt_for(take_replies(workspace, person, received(KEY, outbox).actions))
    screen = current_screen(workspace, person)
    shown = shown_screen(screen, may_leave=not preview_pixels)
    _show(outbox, shown, receipt, MARGIN_PIXELS + preview_pixels, asides_of(person, screen), link)


def tree_builder(builder: Builder, heading: str, reserved_pixels: int) -> Outputs:
    """Show the builder in all the window but `reserved_pixels`."""
    outbox = builder.row.key
    receipt = receipt_for(take_actions(builder, received(KEY, outbox).actions))
    saved = builder.record()
    outputs = builder.outputs(saved.draft)
    shown = {"key": outbox, "title": heading} | shown_builder(builder, saved, outputs)
    _show(outbox, shown, receipt, reserved_pixels, [])
    return outputs


def outbox_of(person: ParticipantRow) -> str:
    """Two people may use one tab in turn, and neither may get the other's unsent actions."""
    return hashlib.sha256(f"{person.id} {person.created_at}".encode()).hexdigest()[:16]


def receipt_for(outcomes: Iterable[tuple[Mapping[str, Any], str]]) -> Receipt:
    receipt = Receipt()
    with receipt.until_storage_fails():
        for action, problem in outcomes:
            receipt.add(action, problem)
    return receipt


def asides_of(person: ParticipantRow, screen: Screen) -> list[dict[str, str]]:
    asides = [COMMENT, SKIP] if screen.is_item else []
    if screen.has_help:
        text = protocol_of(person.study).instructions
        title = {"label": "Instructions", "title": "Instructions"}
        asides.insert(0, title | {"text": text, "button": "Go back"})
    return asides


def _show(
    outbox: str,
    screen: Shown,
    receipt: Receipt,
    reserved: int,
    asides: list[dict[str, str]],
    link: str = "",
) -> None:
    page = {"outbox": outbox, "link": link, "reserved": reserved, "limit": MAX_ANSWER_CHARACTERS}
    show_connected(
        KEY,
        page | {"screen": screen, "asides": asides},
        receipt,
        html="task/task.html",
        css=("shared.css", *(f"task/{name}.css" for name in STYLES)),
        js=tuple(f"task/{name}.js" for name in SCRIPTS),
    )
