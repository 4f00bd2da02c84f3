"""A network that fails in the middle of a save, at any byte of the request or of its answer."""

import json
import random
import socket
import struct

from tests.rig.annotator import HEADERS, Annotator
from tests.rig.tab import REPLY_SECONDS

CUT_REQUEST, CUT_UNHEARD, CUT_ANSWER, LATE = CUTS = (
    "saves cut in the request",
    "saves cut before the answer",
    "saves cut in the answer",
    "saves that came after their repeat",
)


def save_through_a_cut(annotator: Annotator, cut: str, chance: random.Random) -> None:
    """Send an action over a connection that fails, and then again as the outbox would."""
    body = json.dumps(annotator.message())
    headers = HEADERS | {"Host": "127.0.0.1", "Content-Length": str(len(body))}
    lines = [f"POST {annotator.route} HTTP/1.1", *map(": ".join, headers.items()), "", body]
    request = "\r\n".join(lines).encode()
    at = chance.randrange(1, len(request)) if cut in (CUT_REQUEST, LATE) else len(request)
    with socket.create_connection(("127.0.0.1", annotator.port), REPLY_SECONDS) as connection:
        # So that closing it sends a reset, with no goodbye.
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        connection.sendall(request[:at])
        if cut == LATE:
            for _ in range(chance.randint(1, 3)):
                annotator.act_until_saved()
            connection.sendall(request[at:])
        if cut in (CUT_ANSWER, LATE):
            connection.recv(chance.randint(1, 200))
    annotator.act_until_saved()
