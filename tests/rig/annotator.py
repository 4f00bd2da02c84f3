"""Scripted annotators, who use the real builder as its JavaScript does."""

import json
import random
import time
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlsplit

from sqlalchemy import func, select

from db.tables.drafts import ActionRow
from db.tables.runs import StepRow
from study import Workspace, create_study
from study.builder.draft import ANYWAY
from study.core.screens import Form
from study.demo.content import load_demo_if_empty
from study.demo.names import SIMULATED_RUN
from study.service.journey import current_screen, respond
from study.service.participants import list_participants, participant_with
from study.workspace.sign_in import set_password
from tests.rig.tab import REPLY_SECONDS, Tab

STUDY = "scripted"
HEADERS = {"Content-Type": "application/json", "X-Forwarded-For": "127.0.0.2"}  # As from a proxy.
IDLE_SECONDS = 4  # The server closes a connection that has been idle for five.
RESEND_SECONDS = 1.5


def invite_annotators(workspace: Workspace, count: int, test_documents: int = 31) -> list[str]:
    """Make a study on a server with a password. Return its links' queries."""
    load_demo_if_empty(workspace)
    set_password(workspace, "only for this benchmark")
    sizes = {"participants": count, "test_documents": test_documents, "training_documents": 1}
    brief = {"tutorial": False, "comprehension": []}
    create_study(workspace, {"name": STUDY, "run": SIMULATED_RUN, **sizes, **brief})
    return [urlsplit(person.link("")).query for person in list_participants(workspace, STUDY)]


def seat_annotators(workspace: Workspace, count: int, test_documents: int = 31) -> list[str]:
    """Do the same, with everyone at their first program."""
    queries = invite_annotators(workspace, count, test_documents)
    for person in (participant_with(workspace, query.partition("=")[2]) for query in queries):
        while isinstance(form := current_screen(workspace, person), Form):
            respond(workspace, person, form.key, _agreed(asdict(form)))
    return queries


def _agreed(form: Mapping[str, Any]) -> dict[str, Any]:
    return {question["name"]: ["yes"] for question in form["questions"]}


class Annotator:
    """`saved` lists what the server said it had saved. `unsaved` is sent until it says so.

    `status` and `answer` are the route's last. Its page is drawn once, and then stays connected.
    Its trees have about so many `steps`, and use the first `reach` sentences, or any.
    """

    def __init__(self, port: int, query: str, seed: int, steps: int = 3, reach: int | None = None):
        self.port, self.query, self.seed, self.steps, self.reach = port, query, seed, steps, reach
        self.random = random.Random(seed)
        self.saved: list[dict[str, Any]] = []
        self.unsaved: dict[str, Any] | None = None
        self.http, self.used_at = HTTPConnection("127.0.0.1", port, timeout=REPLY_SECONDS), 0.0
        self.connect()

    def connect(self) -> None:
        self.tab = Tab(self.port, self.query)
        if (task := (screen := self.tab.run()).task()) is None:
            shown = [html.body for html in screen.elements("html") if "<style" not in html.body]
            raise RuntimeError(f"The page has no task: {shown}")
        self.widget, self.page = task
        self.route = f"/outbox?{self.page['link']}"
        self.view, self.version = self.page["screen"], None

    def act(self) -> bool:
        """Send an action, and return whether the answer says that it is saved."""
        self.send()
        return self.await_reply()

    def message(self) -> dict[str, Any]:
        if self.unsaved is None:
            self.unsaved = {"id": f"{self.seed}-{len(self.saved)}", "screen": self.view["key"]}
            if self.view["view"] == "builder":
                kind, target = self._choose()
                self.unsaved |= {"revision": self.view["revision"], "kind": kind, "target": target}
            else:
                values = _agreed(self.view) if self.view["view"] == "form" else {}
                self.unsaved |= {"kind": "answer", "values": values}
        return {"name": self.page["outbox"], "actions": [self.unsaved], "version": self.version}

    def send(self) -> None:
        self.post(self.message())

    def post(self, message: Mapping[str, Any]) -> None:
        if time.monotonic() - self.used_at > IDLE_SECONDS:
            self.http.close()
        self.used_at = time.monotonic()
        self.http.request("POST", self.route, json.dumps(message).encode(), HEADERS)

    def await_reply(self) -> bool:
        assert self.unsaved is not None
        response = self.http.getresponse()
        self.status, self.answer = response.status, json.loads(response.read())
        if self.status != 200:
            return False
        self.view = self.answer.get("screen") or self.view | self.answer["changed"]
        self.version = self.answer["version"]
        if self.unsaved["id"] in set(self.answer["acknowledged"]) - set(self.answer["problems"]):
            self.saved.append(self.unsaved)
            self.unsaved = None
        return self.unsaved is None

    def act_until_saved(self) -> None:
        """Wait out a refusal that will pass, as the outbox does."""
        while not self.act():
            if self.status not in (429, 503):
                raise RuntimeError(f"An action was refused: {self.status} {self.answer}")
            time.sleep(RESEND_SECONDS)

    def close(self) -> None:
        self.http.close()
        self.tab.socket.close_socket()

    def _choose(self) -> tuple[str, str]:
        """Build trees, and now and then undo a step."""
        view, chance = self.view, self.random.random()
        sentence = f"D{self.random.randint(1, len(view['sentences'][: self.reach]))}"
        if not view["obstacles"]["submit"]:
            return "submit", ANYWAY
        if not view["selection"]:
            return "toggle", sentence
        if len(view["selection"]) == 2:
            return "module", "fusion"
        if len(view["steps"]) >= self.steps:
            return ("undo", "") if chance < 0.1 else ("use", "")
        if chance < 0.4:
            return "toggle", sentence
        return "module", "compression" if chance < 0.8 else "paraphrase"


def lost_and_doubled(workspace: Workspace, annotators: Iterable[Annotator]) -> tuple[int, int]:
    """Count actions shown as saved that the database lacks, and rows that nobody asked for."""
    with workspace.database.read() as session:
        rows = session.execute(select(ActionRow.key, ActionRow.kind, ActionRow.target))
        stored = Counter(map(tuple, rows))
    shown: Counter[tuple[Any, ...]] = Counter()
    sent = shown.copy()
    for annotator in annotators:
        shown.update(_as_stored(annotator.saved))
        sent.update(_as_stored([*annotator.saved, annotator.unsaved or {}]))
    return (shown - stored).total(), (stored - sent).total()


def steps_stored(workspace: Workspace) -> int:
    with workspace.database.read() as session:
        return session.scalar(select(func.count()).select_from(StepRow)) or 0


def _as_stored(actions: Iterable[dict[str, Any]]) -> list[tuple[Any, ...]]:
    return [(sent["id"], sent["kind"], sent["target"]) for sent in actions if "revision" in sent]
