"""Lets a click be carried out before the browser's next message is read.

Streamlit drops a run as soon as another message comes, and with it the click that began it. On a
slow line, messages that were sent seconds apart can come together.
"""

import asyncio
from contextlib import suppress

from starlette.types import Message, Receive, Send

from ui.web.server import internals

BEGIN_SECONDS = 1  # A click in a dialog that has closed meanwhile begins no run.
END_SECONDS = 5  # Long work, such as a power estimate, can still be left.


class ClicksFirst:
    """Stands between Streamlit and one browser's connection."""

    def __init__(self, receive: Receive, send: Send) -> None:
        self._receive, self._send = receive, send
        self._has_click = False
        self._begun, self._ended = asyncio.Event(), asyncio.Event()

    async def receive(self) -> Message:
        if self._has_click:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._begun.wait(), BEGIN_SECONDS)
                await asyncio.wait_for(self._ended.wait(), END_SECONDS)
            self._has_click = False
            self._begun.clear()
            self._ended.clear()
        message = await self._receive()
        self._has_click = internals.is_click(message)
        return message

    async def send(self, message: Message) -> None:
        if not self._has_click:
            await self._send(message)
            return
        if internals.begins_run(message):
            self._begun.set()
        # Until this run has begun, an end is that of an earlier one.
        elif self._begun.is_set() and internals.ends_run(message):
            self._ended.set()
        # The tab may have been closed or reloaded, and an error here would stop the run too.
        with suppress(OSError):
            await self._send(message)
