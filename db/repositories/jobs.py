import hashlib
import json
from typing import Any

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from db.tables.jobs import JobRow

QUEUED, RUNNING, DONE, FAILED = "queued", "running", "done", "failed"
SOMEONE_IS_WAITING, BACKGROUND = 0, 1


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


def next_queued(session: Session) -> JobRow | None:
    query = select(JobRow).filter_by(state=QUEUED).order_by(JobRow.priority, JobRow.id)
    return session.scalar(query.limit(1))


def set_state(session: Session, job_id: int, state: str, **fields: Any) -> None:
    session.execute(update(JobRow).filter_by(id=job_id).values(state=state, **fields))


def requeue(session: Session, *states: str) -> None:
    session.execute(update(JobRow).where(JobRow.state.in_(states)).values(state=QUEUED, error=None))


def latest_error(session: Session) -> str | None:
    query = select(JobRow.error).filter_by(state=FAILED).order_by(JobRow.id.desc())
    return session.scalar(query.limit(1))


def _key(kind: str, payload: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps([kind, payload], sort_keys=True).encode()).hexdigest()[:32]
