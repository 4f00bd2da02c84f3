"""Middleware in front of all of Streamlit, whose downloads and uploads no page could guard."""

import logging
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from urllib.parse import parse_qs

import streamlit as st
from jinja2 import Template
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from db.database import StorageError
from engine.errors import SumprogError
from study.service.participants import LINK_PARAMETER
from study.workspace.sign_in import SIGN_IN_LASTS, GuessLimit, TooManyGuessesError, sign_in
from ui.web.server import internals
from ui.web.server.access import (
    NEEDS_PASSWORD,
    PASS_HEADER,
    PASSES,
    Role,
    cookie_name,
    researcher_sessions,
    role_of,
)
from ui.web.server.bodies import body_within
from ui.web.server.clicks import ClicksFirst
from ui.web.server.packed import packed_script
from ui.web.server.resources import current_workspace

PAGE = Template(Path(__file__).with_name("gate.html").read_text(encoding="utf-8"), autoescape=True)
LOGO = Path(__file__).with_name("logo.svg").read_text(encoding="utf-8")
UNAVAILABLE = "The server cannot reach its data just now. Reload this page in a minute."
MAX_FORM_BYTES = 16_384
OUTBOX_PATH = "/outbox"
# Asking whether there is still a password would cost a fifth as much again as a crowd's actions.
PASSWORD_SEEN_SECONDS = 1
RESPONSE_HEADERS = {
    "Referrer-Policy": "same-origin",  # A participant's link must not follow them to another site.
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "SAMEORIGIN",
}

logger = logging.getLogger(__name__)


class Gate:
    """Whatever is not named here needs the sign-in, so a new route is closed by default."""

    def __init__(self, app: ASGIApp, outbox: Callable[[Request], Awaitable[Response]]) -> None:
        self.app = app
        self.outbox = outbox
        self.password_seen_until = 0.0
        self.guesses = GuessLimit()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            await self._answer(Request(scope, receive), _with_headers(scope, send))
        elif scope["type"] == "websocket":
            await self._connect(HTTPConnection(scope), receive, send)
        else:
            await self.app(scope, receive, send)

    async def _answer(self, request: Request, send: Send) -> None:
        answer: ASGIApp
        path = request.scope["path"]
        if request.method == "POST" and path.endswith(OUTBOX_PATH):
            answer = await self._outbox_refusal(request) or await self.outbox(request)
        elif request.method == "GET" and path.startswith(internals.STATIC_PREFIX):
            # Streamlit's own scripts and fonts hold nothing of ours.
            answer = await packed_script(request) or self.app
        else:
            answer = await self._stand_in(request) or self.app
        await answer(request.scope, request.receive, send)

    async def _outbox_refusal(self, request: Request) -> Response | None:
        """Whoever may open a participant's link may post with it, and the route checks the link."""
        if time.monotonic() < self.password_seen_until:
            return None
        role = await _role(request)
        if role is None:
            return JSONResponse({"failure": UNAVAILABLE}, 503)
        if role is Role.REFUSED:
            return JSONResponse({"failure": NEEDS_PASSWORD}, 403)
        if role is not Role.OWNER:
            self.password_seen_until = time.monotonic() + PASSWORD_SEEN_SECONDS
        return None

    async def _stand_in(self, request: Request) -> Response | None:
        """Return what to send in place of the app's answer, if the request may not have that."""
        role, path = await _role(request), request.scope["path"]
        if role is None:
            return _page(503, notice=UNAVAILABLE)
        if role is Role.REFUSED:
            return _page(403, notice=NEEDS_PASSWORD)
        if request.method == "POST" and not path.startswith(internals.API_PREFIX):
            return await self._sign_in(request)
        if path == internals.HOST_CONFIG_PATH:
            return JSONResponse(internals.HOST_CONFIG)
        opens_task = path == "/" and LINK_PARAMETER in request.query_params
        if role.sees_everything or opens_task or path in internals.FRONT_END_PATHS:
            return None
        return _page(403)

    async def _sign_in(self, request: Request) -> Response:
        if (body := await body_within(request, MAX_FORM_BYTES)) is None:
            return _page(413, problem="That is too long to be the password.")
        password = parse_qs(body.decode(errors="replace")).get("password", [""])[0]
        address = request.client.host if request.client else ""
        origin, workspace = request.headers.get("origin", ""), current_workspace()
        try:
            self.guesses.count(address)
            token = await run_in_threadpool(sign_in, workspace, password, origin)
        except StorageError as error:
            logger.warning("%s", error)
            return _page(503, notice=UNAVAILABLE)
        except SumprogError as error:
            return _page(429 if isinstance(error, TooManyGuessesError) else 403, problem=str(error))
        self.guesses.forgive(address)
        # With only a query for an address, the browser stays on the page that it asked for.
        response = RedirectResponse(f"?{request.scope['query_string'].decode('latin-1')}", 303)
        response.set_cookie(
            cookie_name(workspace),
            token,
            max_age=int(SIGN_IN_LASTS.total_seconds()),
            httponly=True,
            samesite="lax",
            secure=origin.startswith("https:"),
        )
        return response

    async def _connect(self, connection: HTTPConnection, receive: Receive, send: Send) -> None:
        """The handshake has no query, so anyone may connect, and the pages check the link."""
        role = await _role(connection)
        if role is None:
            await send({"type": "websocket.close", "code": 1013})
            return

        async def receive_while_signed_in() -> Message:
            message = await receive()
            if message["type"] == "websocket.receive" and await _role(connection) is not role:
                await send({"type": "websocket.close", "code": 1008})
                return {"type": "websocket.disconnect", "code": 1008}
            return message

        async def receive_page_use() -> Message:
            while not internals.is_page_use(message := await receive()):
                pass
            return message

        scope = _admitted(connection.scope, role)
        if role.sees_everything:
            line = ClicksFirst(receive_while_signed_in, send)
            await self.app(scope, line.receive, line.send)
        else:
            await self.app(scope, receive_page_use, send)


async def _role(connection: HTTPConnection) -> Role | None:
    try:
        return await run_in_threadpool(
            lambda: role_of(connection, current_workspace(), st.get_option("server.address"))
        )
    except StorageError as error:
        logger.warning("%s", error)
        return None


def _admitted(scope: Scope, role: Role) -> Scope:
    scope = {**scope, "headers": list(scope["headers"])}
    headers = MutableHeaders(scope=scope)
    headers[PASS_HEADER] = PASSES[role]
    # The role already depends on the origin. Streamlit's own check would turn away a proxy
    # that hides the host, and would ask an outside service for this machine's address.
    del headers["origin"]
    if not role.sees_everything:
        internals.forbid_resuming(headers, researcher_sessions)
    return scope


def _with_headers(scope: Scope, send: Send) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            headers.update(RESPONSE_HEADERS)
            if not scope["path"].startswith(internals.STATIC_PREFIX):
                headers["Cache-Control"] = "no-store"
        await send(message)

    return sending


def _page(status: int, notice: str = "", problem: str = "") -> HTMLResponse:
    """Return a notice, or else the sign-in form."""
    return HTMLResponse(PAGE.render(logo=LOGO, notice=notice, problem=problem), status)
