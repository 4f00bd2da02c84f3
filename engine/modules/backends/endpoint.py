"""Asks a model behind an OpenAI-compatible endpoint. Nothing else sends users' text anywhere."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from importlib.util import find_spec
from multiprocessing.pool import ThreadPool
from typing import TYPE_CHECKING, Annotated, Any, TypeVar
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from engine.errors import ModelError, SumprogError

if TYPE_CHECKING:
    from openai import APIStatusError

KEY_VARIABLE = "OPENAI_API_KEY"
AT_ONCE_VARIABLE, AT_ONCE = "SUMPROG_REQUESTS_AT_ONCE", 4
SECONDS_VARIABLE, SECONDS = "SUMPROG_REQUEST_SECONDS", 120
RETRIES = 3
BUSY_IN_A_ROW = 8
_BUSY_STATUSES = (408, 429, 502, 503, 504)
_DETAIL_CHARACTERS = 300

Item = TypeVar("Item")
Result = TypeVar("Result")
Message = dict[str, str]


class RequestFailed(SumprogError):
    """This request got no answer. Others may, and so may this one later."""


class UnusableReply(RequestFailed):
    """The model replied, but with nothing, a refusal or a text that was cut off."""


def _checked_address(url: str) -> str:
    """The address is stored and shown, so it has no part that could hold a key."""
    parts = urlsplit(url := url.strip())
    if "@" in url or "?" in url or "#" in url:
        raise ValueError(f"cannot hold a password or a query. Put the key in {KEY_VARIABLE}")
    is_plain = url.isprintable() and " " not in url
    if not (is_plain and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0):
        raise ValueError("must be a whole address, such as http://127.0.0.1:8080/v1")
    return url.rstrip("/").removesuffix("/chat/completions")


Address = Annotated[str, AfterValidator(_checked_address)]
Temperature = Annotated[float, Field(ge=0, le=2)]


class Endpoint:
    """One model. The client waits and retries as the API says, before a request has failed."""

    def __init__(self, url: str, model: str) -> None:
        if find_spec("openai") is None:
            raise ModelError(
                'An endpoint needs the llm extra. In the checkout, run: pip install ".[llm]"'
            )
        import openai

        self.url, self.model, self.busy_in_a_row = url, model, 0
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        # The HTTP library would refuse such a header with a message that quotes it.
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelError(f"{KEY_VARIABLE} has a character that no key has. Copy it again.")
        self._client = openai.OpenAI(
            base_url=url,
            api_key=self._key or "none",  # A local server needs none, and the client needs one.
            max_retries=RETRIES,
            timeout=_setting(SECONDS_VARIABLE, SECONDS),
            # A redirect would take the text to an address that nobody named.
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )

    def ask(
        self, messages: Sequence[Message], max_tokens: int, temperature: float, seed: int = 0
    ) -> str:
        """Return a whole reply. A `ModelError` says that no other request would fare better."""
        import openai

        try:
            with _slots(requests_at_once()):
                completion = self._client.chat.completions.create(
                    model=self.model,
                    messages=messages,  # type: ignore[arg-type]
                    max_completion_tokens=max_tokens,
                    temperature=temperature,
                    seed=seed,
                )
        except openai.APITimeoutError:
            raise self._busy(f"did not answer in time. {SECONDS_VARIABLE} sets the wait") from None
        except openai.APIConnectionError:
            raise ModelError(f"Cannot reach {self.url}. Is its server running?") from None
        except openai.APIStatusError as error:
            raise self._refusal(error) from None
        except (openai.APIError, ValueError):
            completion = None
        self.busy_in_a_row = 0
        return self._text(completion, max_tokens)

    def _text(self, completion: Any, max_tokens: int) -> str:
        """The client checks no reply's shape, and gives a web page as a string."""
        try:
            choice = completion.choices[0]
            text, refusal = (choice.message.content or "").strip(), choice.message.refusal
        except (AttributeError, LookupError, TypeError):
            raise RequestFailed(f"{self.url} sent something else than a chat completion.") from None
        if refusal or choice.finish_reason == "content_filter":
            raise UnusableReply(f"{self.model} refused to answer.")
        if choice.finish_reason == "length":
            raise UnusableReply(
                f"The reply of {self.model} was cut off, with a limit of {max_tokens} tokens."
            )
        # Some servers leave a model's reasoning in front of its answer.
        if not (text := text.rpartition("</think>")[2].strip()):
            raise UnusableReply(f"The reply of {self.model} was empty.")
        return text.replace("\0", "").encode(errors="replace").decode()

    def _refusal(self, error: "APIStatusError") -> SumprogError:
        status = error.status_code
        if status in (401, 403):  # Their messages quote part of the key.
            problem = "refused the key in" if self._key else "needs a key in"
            return ModelError(f"{self.url} {problem} {KEY_VARIABLE} (status {status}).")
        body = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        detail = str(body or "no reason")
        detail = detail.replace(self._key, "[key]") if self._key else detail
        told = f"answered {status}: {' '.join(detail.split())[:_DETAIL_CHARACTERS].rstrip('.')}"
        if status < 400 or status in (404, 405):
            return ModelError(
                f"{self.url} {told}. Check the model's name, and the address, which mostly ends "
                "in /v1. Redirects are not followed."
            )
        is_unpaid = status == 402 or error.code == "insufficient_quota"
        if is_unpaid or error.code in ("unsupported_parameter", "unsupported_value"):
            return ModelError(f"{self.url} {told}.")
        if status in _BUSY_STATUSES:
            return self._busy(told)
        return RequestFailed(f"{self.url} {told}.")

    def _busy(self, told: str) -> SumprogError:
        self.busy_in_a_row += 1
        if self.busy_in_a_row < BUSY_IN_A_ROW:
            return RequestFailed(f"{self.url} {told}.")
        return ModelError(
            f"{self.url} {told}. That makes {BUSY_IN_A_ROW} requests in a row, so try again later, "
            f"or with a lower {AT_ONCE_VARIABLE}."
        )


def requests_at_once() -> int:
    return _setting(AT_ONCE_VARIABLE, AT_ONCE)


def side_by_side(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Yield results as they come. After an error, only work that has begun is finished."""
    errors: list[Exception] = []

    def guarded(item: Item) -> list[Result]:
        try:
            return [] if errors else [work(item)]
        except Exception as error:
            errors.append(error)
            return []

    # Unlike a ThreadPoolExecutor's, these threads do not hold up a Ctrl-C.
    with ThreadPool(requests_at_once()) as pool:
        for results in pool.imap_unordered(guarded, items):
            yield from results
    if errors:
        raise errors[0]


@cache
def _slots(count: int) -> threading.BoundedSemaphore:
    """One limit for the whole process, since a summarizer and its modules ask at the same time."""
    return threading.BoundedSemaphore(count)


def _setting(variable: str, default: int) -> int:
    value = os.environ.get(variable, "").strip() or str(default)
    if not (value.isdecimal() and 1 <= int(value) <= 3600):
        raise ModelError(f"{variable} must be a whole number from 1 to 3600.")
    return int(value)
