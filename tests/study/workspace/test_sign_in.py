import subprocess
from datetime import timedelta

import pytest
from sqlalchemy import select

from db.tables.access import PasswordRow, SignInRow
from engine import SumprogError
from study.workspace import sign_in as signing
from study.workspace.sign_in import (
    GuessLimit,
    TooManyGuessesError,
    has_password,
    is_signed_in,
    remove_password,
    set_password,
    sign_in,
    sign_out,
)
from tests.helpers import ROOT, SUMPROG

PASSWORD, HERE = "café au lait, 2 sugars", "https://study.example"


def test_a_sign_in_lasts_until_it_is_ended_and_only_hashes_are_stored(workspace, monkeypatch):
    set_password(workspace, PASSWORD)
    with pytest.raises(SumprogError, match="not the password"):
        sign_in(workspace, PASSWORD.upper(), HERE)
    first = sign_in(workspace, PASSWORD, HERE)
    second = sign_in(workspace, PASSWORD.replace("é", "e\u0301"), HERE)
    with workspace.database.read() as session:
        stored = repr(session.execute(select(PasswordRow.__table__)).all())
        stored += repr(session.execute(select(SignInRow.__table__)).all())
    assert [secret for secret in ("sugars", first, second) if secret in stored] == []
    origins = (HERE, None, "https://other.study.example")
    assert [is_signed_in(workspace, first, origin) for origin in origins] == [True, True, False]

    sign_out(workspace, first)
    assert [is_signed_in(workspace, token, HERE) for token in (first, second)] == [False, True]
    with monkeypatch.context() as later:
        moment = signing.now() + timedelta(days=15)
        later.setattr(signing, "now", lambda: moment)
        assert not is_signed_in(workspace, second, HERE)
    remove_password(workspace)
    assert not is_signed_in(workspace, second, HERE)
    with pytest.raises(SumprogError, match="not the password"):
        sign_in(workspace, "", HERE)


def test_the_command_reads_a_piped_password_and_refuses_a_short_one(workspace):
    def run(line):
        command = [*SUMPROG, "password"]
        return subprocess.run(command, input=line, cwd=ROOT, capture_output=True, check=False)

    assert b"10 to 1000 characters, and this one has 5" in run(b"short\n").stderr
    assert not has_password(workspace)
    assert run(f"{PASSWORD}\r\n".encode()).returncode == 0
    assert sign_in(workspace, PASSWORD, HERE)


def test_guesses_are_limited_by_address_and_in_all():
    seconds = 0
    limit = GuessLimit(lambda: seconds)
    for _ in range(5):
        limit.count("a")
    seconds = 200
    with pytest.raises(TooManyGuessesError, match="in 2 minutes"):
        limit.count("a")
    for number in range(45):
        limit.count(f"b{number}")
    with pytest.raises(TooManyGuessesError):
        limit.count("new")
    seconds = 301
    limit.count("a")
