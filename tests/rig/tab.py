"""A browser tab without the browser: it speaks Streamlit's websocket protocol."""

import json
import socket
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import connect

REPLY_SECONDS = 180


@dataclass
class Screen:
    """What one run of a page sent."""

    messages: list[ForwardMsg] = field(default_factory=list)

    def elements(self, kind: str) -> list[Any]:
        found = (message.delta.new_element for message in self.messages)
        return [getattr(element, kind) for element in found if element.WhichOneof("type") == kind]

    def pages(self) -> list[Any]:
        return [page for message in self.messages for page in message.navigation.app_pages]

    def task(self) -> tuple[str, dict[str, Any]] | None:
        """Return the widget id of a participant's screen, and what its page was sent."""
        for element in self.elements("bidi_component"):
            if element.component_name == "sumprog_task":
                return element.id, json.loads(element.json)
        return None

    def __contains__(self, text: str) -> bool:
        return any(text.encode() in message.SerializeToString() for message in self.messages)


class Tab:
    """Connects to a loopback port. `host` is only what the address bar would show."""

    def __init__(
        self,
        port: int,
        query: str = "",
        host: str | None = None,
        headers: Mapping[str, str] | None = None,
        resume: str | None = None,
    ) -> None:
        host = host or f"127.0.0.1:{port}"
        self.query, self.url, self.session_id = query, f"http://{host}/", ""
        protocols: Any = ["streamlit", "none", *([resume] if resume else [])]
        self.socket = connect(
            f"ws://{host}/_stcore/stream",
            sock=socket.create_connection(("127.0.0.1", port)),
            subprotocols=protocols,
            additional_headers={"Origin": f"http://{host}", **(headers or {})},
            max_size=None,
            open_timeout=REPLY_SECONDS,
            ping_interval=None,
            legacy=True,  # So that it opens now, outside a `with`.
        )
        self.socket.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)

    def run(self, *widgets: WidgetState, **state: Any) -> Screen:
        """Run the page with these widgets set. `state` may name a page or a fragment."""
        self.ask(*widgets, **state)
        return self.reply()

    def ask(self, *widgets: WidgetState, **state: Any) -> None:
        state |= {"widget_states": {"widgets": widgets}, "context_info": {"url": self.url}}
        self.send(rerun_script={"query_string": self.query, **state})

    def reply(self) -> Screen:
        screen = Screen()
        while True:
            message = self.receive()
            if message.HasField("new_session"):
                self.session_id = message.new_session.initialize.session_id
                screen = Screen(
                    [message for message in screen.messages if not message.HasField("delta")]
                )
            screen.messages.append(message)
            cut_short = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN
            if message.HasField("script_finished") and not cut_short:
                return screen

    def download_url(self, button: Any) -> str:
        """Press a download button, and return where its file is."""
        if not button.deferred_file_id:
            return str(button.url)
        wanted = {"file_id": button.deferred_file_id}
        request = {"request_id": "1", "session_id": self.session_id, "deferred_file": wanted}
        self.send(backend_operation_request=request)
        while not (message := self.receive()).HasField("backend_operation_response"):
            pass
        return message.backend_operation_response.deferred_file.url

    def send(self, **fields: Any) -> None:
        self.socket.send(BackMsg(**fields).SerializeToString())

    def receive(self) -> ForwardMsg:
        message = ForwardMsg()
        message.ParseFromString(self.socket.recv(REPLY_SECONDS, decode=False))
        return message

    def close(self) -> None:
        self.socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def component_value(widget: str, value: Any) -> WidgetState:
    return WidgetState(id=widget, json_value=json.dumps(value))


def press(button: Any) -> WidgetState:
    return WidgetState(id=button.id, trigger_value=True)
