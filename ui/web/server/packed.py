"""Streamlit's scripts, compressed once and sent from memory.

Streamlit sends them as they are, in many pieces. That is megabytes for each person who arrives.
"""

import gzip
from functools import cache

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from ui.web.server import internals

HEADERS = {
    "Content-Encoding": "gzip",
    "Vary": "Accept-Encoding",
    "Cache-Control": "public, immutable, max-age=31536000",  # Each name holds its content's hash.
}

_scripts = cache(internals.front_end_scripts)


async def packed_script(request: Request) -> Response | None:
    path, accepted = request.scope["path"], request.headers.get("accept-encoding", "")
    if path not in _scripts() or "gzip" not in map(str.strip, accepted.split(",")):
        return None
    return Response(await run_in_threadpool(_packed, path), 200, HEADERS, "text/javascript")


@cache
def _packed(path: str) -> bytes:
    return gzip.compress(_scripts()[path].read_bytes(), compresslevel=6)
