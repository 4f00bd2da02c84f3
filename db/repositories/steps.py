"""The step store, and the module sets that its steps came from."""

import hashlib
import json
from collections.abc import Collection, Mapping

from sqlalchemy import delete, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session

from db.database import Database
from db.tables.runs import AdapterRow, ModuleSetRow, StepRow
from engine.batching import batches_of
from engine.modules.interface import Candidate, Candidates, Request
from engine.modules.module_set import ModuleSet, arities_in, restore_module_set

KEYS_PER_QUERY = 500


class DatabaseStepStore:
    def __init__(self, database: Database, fingerprint: str) -> None:
        self.database = database
        self.fingerprint = fingerprint

    def get(self, requests: Collection[Request]) -> dict[Request, Candidates]:
        with self.database.read() as session:
            return _stored(session, self.fingerprint, requests)

    def put(self, made: Mapping[Request, Candidates]) -> dict[Request, Candidates]:
        with self.database.write() as session:
            return self.put_in(session, made)

    def put_in(
        self, session: Session, made: Mapping[Request, Candidates]
    ) -> dict[Request, Candidates]:
        add_steps(session, self.fingerprint, made)
        return _stored(session, self.fingerprint, made)


def add_steps(session: Session, fingerprint: str, made: Mapping[Request, Candidates]) -> None:
    rows = [
        {"key": _key(fingerprint, request), "fingerprint": fingerprint, "candidates": candidates}
        | request._asdict()
        for request, candidates in made.items()
    ]
    dialect = postgresql if session.get_bind().dialect.name == "postgresql" else sqlite
    if rows:
        session.execute(dialect.insert(StepRow).on_conflict_do_nothing(), rows)


def delete_steps(session: Session, fingerprint: str, requests: Collection[Request]) -> None:
    keys = [_key(fingerprint, request) for request in requests]
    session.execute(delete(StepRow).where(StepRow.key.in_(keys)))


def keep_module_set(session: Session, module_set: ModuleSet) -> str:
    """Store the set with its adapters, so that new weights never strand a run. Return its key."""
    if session.get(ModuleSetRow, module_set.fingerprint) is None:
        for digest, path in module_set.adapter_paths.items():
            if session.scalar(select(AdapterRow.digest).filter_by(digest=digest)) is None:
                session.add(AdapterRow(digest=digest, content=path.read_bytes()))
        session.add(
            ModuleSetRow(
                fingerprint=module_set.fingerprint,
                name=module_set.name,
                definition=module_set.definition,
            )
        )
        session.flush()
    return module_set.fingerprint


def kept_module_set(session: Session, fingerprint: str) -> ModuleSet:
    row = session.get_one(ModuleSetRow, fingerprint)
    return restore_module_set(
        row.name, row.definition, lambda digest: session.get_one(AdapterRow, digest).content
    )


def kept_arities(session: Session, fingerprint: str) -> dict[str, int]:
    return arities_in(session.get_one(ModuleSetRow, fingerprint).definition)


def _stored(
    session: Session, fingerprint: str, requests: Collection[Request]
) -> dict[Request, Candidates]:
    by_key = {_key(fingerprint, request): request for request in requests}
    found = {}
    for keys in batches_of(by_key, KEYS_PER_QUERY):
        wanted = StepRow.key.in_(keys)
        for key, stored in session.execute(select(StepRow.key, StepRow.candidates).where(wanted)):
            found[by_key[key]] = tuple(Candidate(*candidate) for candidate in stored)
    return found


def _key(fingerprint: str, request: Request) -> str:
    return hashlib.sha256(json.dumps([fingerprint, *request]).encode()).hexdigest()[:32]
