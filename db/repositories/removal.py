"""Deletes runs, corpora and studies: hides them at once, then sweeps them away a piece at a time.

What describes a document or an output goes with it, by cascade.
"""

from collections.abc import Collection
from contextlib import suppress
from typing import Any

from sqlalchemy import Select, String, cast, delete, func, select, update
from sqlalchemy.orm import Session

from db.database import Database
from db.repositories import names, studies
from db.repositories.import_lock import ImportLockTakenError, import_lock
from db.repositories.pieces import ROWS_PER_PIECE, PacedWriter, pieces_of
from db.tables.base import WHOLLY
from db.tables.runs import CorpusRow, DocumentRow, OutputRow, RunRow
from db.tables.studies import CLOSED, ParticipantRow, RulingRow, StudyItemRow, StudyRow
from engine.batching import batches_of
from engine.errors import SumprogError

_CHARACTERS = func.length(cast(DocumentRow.sentences, String))


def studies_using(session: Session, run_ids: Collection[int]) -> list[str]:
    query = select(StudyRow.name).join(StudyItemRow).join(OutputRow)
    query = query.where(OutputRow.run_id.in_(run_ids), StudyRow.hidden_from.is_(None))
    return list(session.scalars(query.distinct()))


def studies_naming(session: Session, key: str, name: str) -> list[str]:
    """Return the studies whose protocol has `name` as the value of `key`."""
    return [row.name for row in names.every(session, StudyRow) if row.protocol.get(key) == name]


def check_outputs_stay(session: Session, output_ids: Collection[int]) -> None:
    """Refuse outputs whose run has been deleted since they were read."""
    staying = select(func.count()).select_from(OutputRow).join(RunRow)
    staying = staying.where(RunRow.hidden_from.is_distinct_from(WHOLLY))
    for batch in batches_of(set(output_ids), 10_000):
        if session.scalar(staying.where(OutputRow.id.in_(batch))) != len(batch):
            raise SumprogError("A run was deleted while this study was being made from it.")


def hide_study(session: Session, study: StudyRow) -> None:
    """Its links stop working with it."""
    names.hide(study)
    study.nonce, study.state = None, CLOSED
    session.execute(update(ParticipantRow).filter_by(study_id=study.id).values(nonce=None))


def sweep_if_free(database: Database) -> None:
    """Sweep, unless another process has hidden rows to look after. It will sweep when it ends."""
    if _hidden(database):
        with suppress(ImportLockTakenError), import_lock(database, wait=False):
            sweep(database)


def sweep_in_turn(database: Database) -> None:
    """Sweep as soon as any import has ended, for a caller who needs the rows to be gone."""
    with import_lock(database, wait=True):
        sweep(database)


def sweep(database: Database) -> None:
    """Remove every hidden row. The caller holds the import lock."""
    writer = PacedWriter(database)
    while hidden := _hidden(database):
        for row in hidden:
            if isinstance(row, StudyRow):
                _sweep_study(writer, row.id)
            else:
                _sweep_rows(writer, row)


def _hidden(database: Database) -> list[StudyRow | RunRow | CorpusRow]:
    """Each comes before any that it points at."""
    found: list[Any] = []
    with database.read() as session:
        for table in (StudyRow, RunRow, CorpusRow):
            query = select(table).where(table.hidden_from.is_not(None))
            found += session.scalars(query.order_by(table.id.desc()))
    return found


def _sweep_study(writer: PacedWriter, study_id: int) -> None:
    with writer.database.read() as session:
        people = session.scalars(select(ParticipantRow.id).filter_by(study_id=study_id)).all()
        items = session.scalars(select(StudyItemRow.id).filter_by(study_id=study_id)).all()
    for person in people:
        with writer.write() as session:
            studies.delete_work_of(session, person)
            session.execute(delete(ParticipantRow).filter_by(id=person))
    for batch in batches_of(items, ROWS_PER_PIECE):
        with writer.write() as session:
            session.execute(delete(RulingRow).where(RulingRow.item_id.in_(batch)))
            session.execute(delete(StudyItemRow).where(StudyItemRow.id.in_(batch)))
    with writer.write() as session:
        studies.delete_study(session, study_id)


def _sweep_rows(writer: PacedWriter, row: RunRow | CorpusRow) -> None:
    if isinstance(row, RunRow):
        own = select(OutputRow.id).join(DocumentRow).where(OutputRow.run_id == row.id)
        _delete(writer, OutputRow, own, OutputRow.document_id, row.hidden_from)
    else:
        own = select(DocumentRow.id).filter_by(corpus_id=row.id)
        _delete(writer, DocumentRow, own, DocumentRow.id, row.hidden_from)
    # One that has been deleted since is swept again, from its first row.
    table = type(row)
    unchanged = table.id == row.id, table.hidden_from == row.hidden_from
    end = delete(table) if row.hidden_from == WHOLLY else update(table).values(hidden_from=None)
    with writer.write() as session:
        session.connection().execute(end.where(*unchanged))


def _delete(
    writer: PacedWriter,
    table: type[OutputRow | DocumentRow],
    ids: Select[int],
    order: Any,
    first: int | None,
) -> None:
    query = ids.add_columns(order, _CHARACTERS).where(table.id >= first).order_by(order)
    after = 0
    while True:
        with writer.database.read() as session:
            rows = session.execute(query.where(order > after).limit(ROWS_PER_PIECE)).all()
        if not rows:
            return
        for piece in pieces_of(rows, lambda row: row[2]):
            with writer.write() as session:
                doomed = table.id.in_(row[0] for row in piece)
                session.connection().execute(delete(table).where(doomed))
        after = rows[-1][1]
