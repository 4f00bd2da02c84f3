"""The route that a participant's outbox posts to, so that an action costs no run of their page."""

import asyncio
import json
import logging
from collections import OrderedDict
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from db.database import StorageError
from study.service.participants import LINK_PARAMETER
from study.service.workers import ids_in
from ui.web.components.outbox.transport import ACTIONS_A_MESSAGE, CANNOT_WRITE, Message
from ui.web.components.task.line import Line, Link, LinkError
from ui.web.server.allowance import Allowance
from ui.web.server.bodies import body_within
from ui.web.server.resources import current_workspace

MAX_MESSAGE_BYTES = 1_000_000
LINKS_IN_MEMORY = 1000
WAIT_SECONDS = 5
TOO_LARGE = "That was not saved: it is too long."
TOO_FAST = "Not saved yet: this link is sending too much at once. Trying again…"
BUSY = "Not saved yet: the server is busy. Trying again…"
UNREADABLE = "Not saved yet: the server could not read what this page sent. Reload the page."

logger = logging.getLogger(__name__)


class OutboxRoute:
    """A refusal acknowledges nothing, so the page keeps its actions and sends them again."""

    def __init__(self) -> None:
        # One thread: writers take turns anyway, and a late message cannot overtake its repeat.
        self.thread = ThreadPoolExecutor(1, "outbox")
        self.lines: OrderedDict[Link, Line] = OrderedDict()
        self.allowance_of = lru_cache(LINKS_IN_MEMORY)(lambda _: Allowance())

    async def __call__(self, request: Request) -> Response:
        query = request.query_params
        link = Link(query.get(LINK_PARAMETER, ""), *ids_in(query))
        line = self.lines.get(link) or Line(current_workspace(), link)
        # By person, since many share the open link, and one person's link has many spellings.
        allowance = self.allowance_of(line.person_id or link.token)
        if not allowance.has_room():
            return _refusal(429, TOO_FAST)
        allowance.spend(1)
        try:
            if (body := await body_within(request, MAX_MESSAGE_BYTES)) is None:
                return _refusal(413, TOO_LARGE)
            # Not pydantic's parser, which refuses the half of an emoji that a text box can leave.
            message = Message.model_validate(json.loads(body))
        except (ValueError, RecursionError, ClientDisconnect):
            return _refusal(400, UNREADABLE)
        del message.actions[ACTIONS_A_MESSAGE:]
        allowance.spend(len(message.actions[1:]))
        return await self._answer(line, message)

    async def _answer(self, line: Line, message: Message) -> Response:
        try:
            async with asyncio.timeout(WAIT_SECONDS):
                answer = await asyncio.wrap_future(self.thread.submit(_taken, line, message))
        except TimeoutError:
            return _refusal(503, BUSY)
        except StorageError as error:
            logger.warning("%s", error)
            return _refusal(503, CANNOT_WRITE)
        except LinkError as error:
            return _refusal(403, str(error))
        self.lines[line.link] = line
        self.lines.move_to_end(line.link)
        if len(self.lines) > LINKS_IN_MEMORY:
            self.lines.popitem(last=False)
        return Response(answer, media_type="application/json")


def _taken(line: Line, message: Message) -> str:
    current_workspace()  # Starts the worker again if it has died, as a page would.
    return json.dumps(line.answer(message))


def _refusal(status: int, reason: str) -> Response:
    return Response(json.dumps({"failure": reason}), status, media_type="application/json")
