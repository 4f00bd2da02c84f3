"""The app has no sign-in, so it answers only a browser on its own machine."""

from collections.abc import Mapping
from ipaddress import ip_address
from urllib.parse import urlsplit

FORWARDING_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via")


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


def is_local_request(headers: Mapping[str, str], bound_to: str | None) -> bool:
    named = {name.lower(): value for name, value in headers.items()}
    if not is_loopback(bound_to) or any(name.startswith(FORWARDING_HEADERS) for name in named):
        return False
    own = f"//{named.get('host', '')}"
    try:
        return all(is_loopback(urlsplit(url).hostname) for url in (own, named.get("origin", own)))
    except ValueError:
        return False
