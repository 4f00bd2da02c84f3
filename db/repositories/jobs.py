import hashlib
import json
from collections.abc import Collection, Iterable
from typing import Any

from sqlalchemy import delete, select, update
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session

from db.tables.jobs import JobRow

QUEUED, RUNNING, STOPPED, DONE, FAILED = "queued", "running", "stopped", "done", "failed"
SOMEONE_IS_WAITING, BACKGROUND, BATCH = 0, 1, 2

# Built once, because every submitted program runs one and building it costs more than running it.
_ADD_IF_NEW = {
    "postgresql": postgresql.insert(JobRow).on_conflict_do_nothing(),
    "sqlite": sqlite.insert(JobRow).on_conflict_do_nothing(),
}


def find(session: Session, kind: str, payload: dict[str, Any]) -> JobRow | None:
    return session.scalar(select(JobRow).filter_by(key=_key(kind, payload)))


def enqueue(session: Session, kind: str, payload: dict[str, Any], priority: int) -> JobRow:
    """Return the job for this work, adding it if it is new."""
    job = find(session, kind, payload)
    if job is None:
        key = _key(kind, payload)
        job = JobRow(key=key, kind=kind, payload=payload, priority=priority, state=QUEUED)
        session.add(job)
    job.priority = min(job.priority, priority)
    return job


def enqueue_in_background(session: Session, work: Iterable[tuple[str, dict[str, Any]]]) -> None:
    """Add a job for each kind and payload that is new."""
    queued = {"priority": BACKGROUND, "state": QUEUED}
    rows = [{"key": _key(*job), "kind": job[0], "payload": job[1], **queued} for job in work]
    connection = session.connection()
    connection.execute(_ADD_IF_NEW[connection.dialect.name], rows)


def first_queued(session: Session, priority: int, limit: int) -> list[JobRow]:
    query = select(JobRow).filter_by(state=QUEUED, priority=priority)
    return list(session.scalars(query.order_by(JobRow.id).limit(limit)))


def next_batch(session: Session) -> JobRow | None:
    query = select(JobRow).filter_by(state=QUEUED, priority=BATCH)
    return session.scalar(query.order_by(JobRow.id).limit(1))


def batches(session: Session) -> list[JobRow]:
    # Naming the states lets the index find these among the many jobs of a study.
    states = JobRow.state.in_([QUEUED, RUNNING, STOPPED, DONE, FAILED])
    query = select(JobRow).filter_by(priority=BATCH).where(states)
    return list(session.scalars(query.order_by(JobRow.id)))


def is_someone_waiting(session: Session) -> bool:
    query = select(JobRow.id).filter_by(priority=SOMEONE_IS_WAITING)
    return session.scalar(query.where(JobRow.state.in_([QUEUED, RUNNING])).limit(1)) is not None


def state_of(session: Session, job_id: int) -> str | None:
    return session.scalar(select(JobRow.state).filter_by(id=job_id))


def move_all(
    session: Session, keys: Collection[str], states: Collection[str], to: str, **fields: Any
) -> None:
    """By key, because a new job can get the id of one that was deleted."""
    change = update(JobRow).where(JobRow.key.in_(keys), JobRow.state.in_(states))
    session.execute(change.values(state=to, **fields))


def are_running(session: Session, keys: Collection[str]) -> bool:
    running = select(JobRow.key).filter_by(state=RUNNING).where(JobRow.key.in_(keys))
    return set(session.scalars(running)) == set(keys)


def asked_for(session: Session, kind: str) -> Iterable[JobRow]:
    """Return the jobs of this kind that a person has ever waited for."""
    query = select(JobRow).filter_by(kind=kind, priority=SOMEONE_IS_WAITING)
    return session.scalars(query.execution_options(yield_per=500))


def delete_all(session: Session, keys: Collection[str]) -> None:
    session.execute(delete(JobRow).where(JobRow.key.in_(keys)))


def move(session: Session, job_id: int, states: Collection[str], to: str, **fields: Any) -> bool:
    """Change the state only if it is one of `states`, and return whether it was."""
    change = update(JobRow).filter_by(id=job_id).where(JobRow.state.in_(states))
    return session.scalar(change.values(state=to, **fields).returning(JobRow.id)) is not None


def set_payload(job: JobRow, payload: dict[str, Any]) -> None:
    job.payload, job.key = payload, _key(job.kind, payload)


def requeue(session: Session, *states: str) -> None:
    """Batch work that failed is left for the person who started it to resume."""
    wanted = JobRow.state.in_(states) & ((JobRow.priority < BATCH) | (JobRow.state != FAILED))
    session.execute(update(JobRow).where(wanted).values(state=QUEUED, error=None))


def latest_error(session: Session) -> str | None:
    query = select(JobRow.error).filter_by(state=FAILED).where(JobRow.priority < BATCH)
    return session.scalar(query.order_by(JobRow.id.desc()).limit(1))


def _key(kind: str, payload: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps([kind, payload], sort_keys=True).encode()).hexdigest()[:32]
