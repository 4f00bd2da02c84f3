"""One model participant, who goes along a person's path by the actions of a person's browser."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from db.repositories import studies
from db.tables.base import now
from db.tables.studies import ParticipantRow
from engine.errors import SumprogError
from engine.modules.backends.endpoint import Endpoint, UnusableReply
from engine.summarizers.llm import ATTEMPTS, correction
from study.core.common_forms import attempts_at
from study.core.records import ATTENTION, CHECK, COMMENTS, CONSENT, SCREENED_OUT
from study.core.screens import Ending, Example, Exercise, Form, Task
from study.service import journey
from study.service.kinds import protocol_of
from study.service.models.copies import ModelSettings
from study.service.models.reading import actions_in
from study.service.models.screen_text import SYSTEM_PROMPT, as_text, asks_nothing
from study.service.replies import Sent, take_replies
from study.workspace.workspace import Workspace

UNREADABLE = "The model gave no usable reply"
# These mean nothing to a model, so it is not asked.
_FORMALITIES: dict[str, dict[str, object]] = {CONSENT: {"consent": ["yes"]}, COMMENTS: {}}


@dataclass(frozen=True, slots=True)
class ModelParticipant:
    """It remembers the screens that only show something, and no question that it has answered."""

    workspace: Workspace
    person: ParticipantRow
    endpoint: Endpoint
    settings: ModelSettings

    def take_part(self, on_answer: Callable[[], object]) -> Ending:
        read = self._read_before()
        while not isinstance(screen := journey.current_screen(self.workspace, self.person), Ending):
            formality = _FORMALITIES.get(self._phase(screen))
            if formality is not None or isinstance(screen, Example) or asks_nothing(screen):
                self._send([{"screen": screen.key, "kind": "answer", "values": formality or {}}])
                read += [as_text(screen)] if formality is None else []
            else:
                self._answer(screen, "\n\n".join([*read, as_text(screen)]))
                on_answer()
        return screen

    def _read_before(self) -> list[str]:
        with self.workspace.database.read() as session:
            person = studies.participant_by_id(session, self.person.id)
            protocol, tasks = protocol_of(person.study), studies.tasks_of(session, person.id)
            finished = (task for task in tasks if task.finished_at)
            screens = (journey.screen_of(self.workspace, person, protocol, t) for t in finished)
            return [as_text(screen) for screen in screens if asks_nothing(screen)]

    def _answer(self, screen: Form | Exercise, prompt: str) -> None:
        """A request that fails raises, and leaves the screen for the next time."""
        messages = [
            {"role": "system", "content": SYSTEM_PROMPT},
            {"role": "user", "content": prompt},
        ]
        settings, problem = self.settings, ""
        for attempt in range(ATTEMPTS):
            seed = self.person.number * ATTEMPTS + attempt
            try:
                reply = self.endpoint.ask(messages, settings.max_tokens, settings.temperature, seed)
            except UnusableReply as error:
                problem = str(error)
                self._log(screen, problem=problem)
                # At temperature 0, the same request would end the same way.
                messages[1] = {"role": "user", "content": f"{prompt}\n\nKeep your reply short."}
                continue
            try:
                actions = actions_in(reply, screen)
            except SumprogError as error:
                problem = str(error)
                self._log(screen, reply=reply, problem=problem)
                messages += correction(reply, error)
            else:
                self._log(screen, reply=reply)
                self._send(actions)
                return
        if screen.is_item:
            self._send([{"screen": screen.key, "kind": "skip", "text": f"{UNREADABLE}. {problem}"}])
        else:
            self._leave_unanswered(screen)

    def _leave_unanswered(self, screen: Task) -> None:
        """Nobody can skip a practice or a check. The one is passed over, and the other failed."""
        with self.workspace.database.write() as session:
            person = session.get_one(ParticipantRow, self.person.id)
            if task := journey.task_with(session, person, screen.key):
                task.finished_at = now()
                if task.phase == ATTENTION:
                    task.answer = {"passed": False}
                if task.phase == CHECK:
                    task.answer = {"attempts": attempts_at(task) + 1, "passed": False}
                    person.outcome = SCREENED_OUT
                studies.log(session, person, "left unanswered", task)

    def _send(self, actions: Sequence[Sent]) -> None:
        outcomes = list(take_replies(self.workspace, self.person, actions))
        if refusal := next((refusal for _, refusal in outcomes if refusal), None):
            raise SumprogError(refusal)

    def _phase(self, screen: Task) -> str:
        with self.workspace.database.read() as session:
            task = journey.task_with(session, self.person, screen.key)
        return task.phase if task else ""

    def _log(self, screen: Task, **detail: str) -> None:
        with self.workspace.database.write() as session:
            task = journey.task_with(session, self.person, screen.key)
            studies.log(session, self.person, "model replied", task, **detail)
