"""A draft joined to the database: every action is a committed row before anyone sees it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import Field
from sqlalchemy.orm import Session

from db.database import StorageError
from db.repositories import drafts
from db.tables.drafts import DraftRow
from engine.errors import SumprogError
from engine.program.tree import Program
from engine.validation import Settings
from study.builder.draft import Draft
from study.builder.outputs import Outputs, outputs_of
from study.builder.typed_text import storable_text
from study.workspace.workspace import Workspace

STALE = (
    "This program was changed in another tab, so your last action was not applied. "
    "This is the latest version."
)
UNWRITTEN = "Some steps have no text yet. Wait for the model, or type their text."


class Action(Settings):
    """What the browser sends. `revision` is how many actions it believes came before."""

    id: str = Field(min_length=1, max_length=64)
    revision: int
    kind: Literal[
        "toggle", "clear", "swap", "sentence", "next", "previous",
        "module", "text", "use", "unsourced", "remove", "undo", "redo", "submit",
    ]  # fmt: skip
    target: str = Field(default="", max_length=64, pattern=r"^[\w-]*$")
    text: str = ""


@dataclass(slots=True)
class Saved:
    """A draft as the database has it, with the ids of its actions and of any that were refused."""

    draft: Draft
    action_ids: list[str]
    refused_ids: list[str]
    refusal: str = ""


@dataclass(frozen=True, slots=True)
class Builder:
    """A place to build a program. `targets` holds None where there is no sentence to explain.

    With `takes_text`, a person chooses each step's wording, and the program is submitted with it.
    `start` is what stands there before their first action.
    """

    workspace: Workspace
    row: DraftRow
    sentences: tuple[str, ...]
    targets: tuple[str | None, ...]
    fingerprint: str
    arities: Mapping[str, int]
    shows_outputs: bool
    on_submit: Callable[[Session, Program], None] | None = None
    takes_text: bool = False
    takes_no_source: bool = False
    start: Program | None = None

    @property
    def offers(self) -> dict[str, bool]:
        """Whether it takes each of the actions that only some builders do."""
        return {
            "submit": self.on_submit is not None,
            "text": self.takes_text,
            "unsourced": self.takes_no_source,
        }

    def record(self, actions: Sequence[Action] = ()) -> Saved:
        """Save the actions in order. A repeat is ignored, and all after a refusal are refused."""
        database = self.workspace.database
        with database.read() as session:
            saved = self._replay(session)
        if all(action.id in saved.action_ids for action in actions):
            return saved
        with database.write() as session:
            return self.extend(session, self._replay(session), actions)

    def extend(self, session: Session, saved: Saved, actions: Sequence[Action]) -> Saved:
        """Do the same in the caller's transaction, which must see the draft as `saved` has it."""
        saved.refused_ids, saved.refusal = [], ""
        for action in actions:
            if action.id in saved.action_ids:
                continue
            try:
                target = self._checked_target(action, saved)
            except StorageError:
                raise
            except SumprogError as error:
                saved.refusal = saved.refusal or str(error)
                saved.refused_ids.append(action.id)
            else:
                self._add(session, action, target, saved)
        return saved

    def outputs(self, draft: Draft) -> Outputs:
        """Return the text of the draft's steps, asking the worker for any that are missing."""
        outputs = self._stored_outputs(draft)
        return outputs.requested(self.workspace) if self.shows_outputs else outputs

    def _stored_outputs(self, draft: Draft) -> Outputs:
        store = self.workspace.step_store(self.fingerprint) if self.shows_outputs else None
        return outputs_of(draft, self.sentences, store)

    def _checked_target(self, action: Action, saved: Saved) -> str:
        """Return what is stored as the action's target, if the action may be stored."""
        draft = saved.draft
        if action.revision != len(saved.action_ids) or draft.submitted or saved.refused_ids:
            raise SumprogError(STALE)
        if not self.offers.get(action.kind, True):
            raise SumprogError("That cannot be done here.")
        submits = action.kind == "submit" and not draft.obstacle(action.kind, action.target)
        if submits and self.takes_text and not self._stored_outputs(draft).program.is_executed:
            raise SumprogError(UNWRITTEN)
        if action.kind != "text":
            return action.target
        if not (text := " ".join(storable_text(action.text).split())):
            raise SumprogError("Choose a wording, or type one.")
        return f"{action.target} {text}"

    def _add(self, session: Session, action: Action, target: str, saved: Saved) -> None:
        fields = action.model_dump(include={"revision", "kind"})
        drafts.add_action(session, draft_id=self.row.id, key=action.id, target=target, **fields)
        saved.action_ids.append(action.id)
        (draft := saved.draft).apply(action.kind, target)
        if draft.submitted and self.on_submit:
            program = self._stored_outputs(draft).program if self.takes_text else draft.program()
            self.on_submit(session, program)

    def _replay(self, session: Session) -> Saved:
        sizes = len(self.sentences), len(self.targets)
        draft = Draft(*sizes, self.arities, root_follows=self.row.root_follows, start=self.start)
        rows = drafts.actions_of(session, self.row.id)
        for _, kind, target in rows:
            draft.apply(kind, target)
        return Saved(draft, [key for key, _, _ in rows], [])
