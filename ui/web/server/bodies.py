from starlette.requests import Request


async def body_within(request: Request, limit: int) -> bytes | None:
    """Return the request's body, or None as soon as it is known to have more bytes than `limit`."""
    if int(request.headers.get("content-length", 0)) > limit:
        return None
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            return None
    return bytes(body)
