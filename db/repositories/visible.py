"""What readers may see. A query over a corpus's or a run's rows takes its condition from here."""

from typing import Any

from sqlalchemy import ColumnElement, and_, func, select, true

from db.tables.runs import CorpusRow, DocumentRow, ListingRow, OutputRow, RunRow


def documents_of(corpus_id: int) -> ColumnElement[bool]:
    return and_(DocumentRow.corpus_id == corpus_id, _shown(DocumentRow.id, CorpusRow, corpus_id))


def outputs_of(run_id: int) -> ColumnElement[bool]:
    return and_(OutputRow.run_id == run_id, is_shown(OutputRow.id, run_id))


def listings_of(run_id: int) -> ColumnElement[bool]:
    return and_(ListingRow.run_id == run_id, is_shown(ListingRow.output_id, run_id))


def is_shown(output_id: Any, run_id: int) -> ColumnElement[bool]:
    return _shown(output_id, RunRow, run_id)


def _shown(row_id: Any, owner: type[CorpusRow | RunRow], owner_id: int) -> ColumnElement[bool]:
    first_hidden = select(owner.hidden_from).where(owner.id == owner_id).correlate(None)
    return func.coalesce(row_id < first_hidden.scalar_subquery(), true())
