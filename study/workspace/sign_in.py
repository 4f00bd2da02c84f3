"""The researcher password, the sign-ins that it grants, and a limit on guessing it."""

import hashlib
import hmac
import math
import secrets
import threading
import time
import unicodedata
from collections.abc import Callable
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from db.tables.access import PasswordRow, SignInRow
from db.tables.base import now
from engine.errors import SumprogError
from engine.limits import MAX_PASSWORD_CHARACTERS, MIN_PASSWORD_CHARACTERS
from engine.wording import counted
from study.workspace.workspace import Workspace

SIGN_IN_LASTS = timedelta(days=14)
GUESS_WINDOW_SECONDS = 300
GUESSES_AN_ADDRESS = 5
# A client can invent addresses where a proxy passes on its headers, so there is a total too.
GUESSES_IN_ALL = 50

_HASHING = threading.Lock()


class TooManyGuessesError(SumprogError):
    pass


class GuessLimit:
    """Counts a guess before it is checked, so that sending many at once gains nothing."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.clock = clock
        self.guesses: list[tuple[float, str]] = []
        self.lock = threading.Lock()

    def count(self, address: str) -> None:
        with self.lock:
            start = self.clock() - GUESS_WINDOW_SECONDS
            self.guesses = [guess for guess in self.guesses if guess[0] > start]
            own = [guess for guess in self.guesses if guess[1] == address]
            for guesses, limit in [(own, GUESSES_AN_ADDRESS), (self.guesses, GUESSES_IN_ALL)]:
                if len(guesses) >= limit:
                    wait = counted(math.ceil((guesses[0][0] - start) / 60), "minute")
                    raise TooManyGuessesError(f"Too many wrong passwords. Try again in {wait}.")
            self.guesses.append((self.clock(), address))

    def forgive(self, address: str) -> None:
        with self.lock:
            self.guesses = [guess for guess in self.guesses if guess[1] != address]


def has_password(workspace: Workspace) -> bool:
    with workspace.database.read() as session:
        return session.scalar(select(PasswordRow.id)) is not None


def set_password(workspace: Workspace, password: str) -> None:
    """Set or change the researcher password, which signs every browser out."""
    if not MIN_PASSWORD_CHARACTERS <= len(password) <= MAX_PASSWORD_CHARACTERS:
        raise SumprogError(
            f"A password has {MIN_PASSWORD_CHARACTERS} to {MAX_PASSWORD_CHARACTERS} characters, "
            f"and this one has {len(password)}."
        )
    salt = secrets.token_hex(16)
    row = PasswordRow(salt=salt, digest=_password_digest(password, salt))
    with workspace.database.write() as session:
        _forget_password(session)
        session.add(row)


def remove_password(workspace: Workspace) -> None:
    with workspace.database.write() as session:
        _forget_password(session)


def sign_in(workspace: Workspace, password: str, origin: str) -> str:
    """Return a token that `is_signed_in` accepts from pages at `origin`."""
    with workspace.database.read() as session:
        stored = session.scalar(select(PasswordRow))
    if stored and hmac.compare_digest(stored.digest, _password_digest(password, stored.salt)):
        token = secrets.token_urlsafe(32)
        with workspace.database.write() as session:
            if session.scalar(select(PasswordRow.digest)) == stored.digest:  # Not changed since.
                session.execute(delete(SignInRow).where(SignInRow.expires_at <= now()))
                expiry = now() + SIGN_IN_LASTS
                session.add(
                    SignInRow(token_digest=_token_digest(token), origin=origin, expires_at=expiry)
                )
                return token
    raise SumprogError("That is not the password.")


def is_signed_in(workspace: Workspace, token: str, origin: str | None) -> bool:
    """`origin` is None for a request that has none, such as a download."""
    with workspace.database.read() as session:
        row = session.get(SignInRow, _token_digest(token))
    return row is not None and row.expires_at > now() and origin in (None, row.origin)


def sign_out(workspace: Workspace, token: str) -> None:
    with workspace.database.write() as session:
        session.execute(delete(SignInRow).filter_by(token_digest=_token_digest(token)))


def _forget_password(session: Session) -> None:
    session.execute(delete(SignInRow))
    session.execute(delete(PasswordRow))


def _password_digest(password: str, salt: str) -> str:
    # Normalised, because a terminal and a browser may encode the same accent differently.
    typed = unicodedata.normalize("NFKC", password).encode(errors="replace")
    with _HASHING:  # Each takes 32 MB and a core, which annotators need more.
        return hashlib.scrypt(typed, salt=salt.encode(), n=2**15, r=8, p=3, maxmem=2**26).hex()


def _token_digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
