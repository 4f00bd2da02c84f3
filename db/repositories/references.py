"""Gives a stored document the references that it lacked, and scores its summaries by them."""

from typing import NamedTuple

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from db.repositories import text_index
from db.repositories.totals import Totals
from db.repositories.verdicts import REFERENCE
from db.tables.runs import DocumentRow, EntailmentRow, ListingRow, OutputRow
from engine.metrics.facets import length_in_words
from engine.metrics.rouge import best_scores


class NewReferences(NamedTuple):
    document_id: int
    references: tuple[tuple[str, ...], ...]

    def save(self, session: Session) -> None:
        document = session.get(DocumentRow, self.document_id)
        if document is None or document.reference:
            return
        first, *others = map(list, self.references)
        with text_index.adding_reference(session, document.id):
            document.reference, document.other_references = first, others
            session.flush()
        totals = Totals()
        query = select(OutputRow).filter_by(document_id=document.id, error=None)
        for output in session.scalars(query).all():
            scores = best_scores(output.summary, self.references)
            listed = {**scores, "reference_words": length_in_words(first)}
            session.execute(update(OutputRow).filter_by(id=output.id).values(**scores))
            session.execute(update(ListingRow).filter_by(output_id=output.id).values(**listed))
            # A check against no reference found nothing, and would count as done.
            session.execute(delete(EntailmentRow).filter_by(output_id=output.id, kind=REFERENCE))
            totals.count_measures(output.run_id, scores)
        totals.save(session)
