from collections import Counter
from itertools import chain

from sqlalchemy import select
from sqlalchemy.orm import Session

from db.tables.runs import OutputRow


def count_notes(session: Session, run_id: int) -> Counter[str]:
    """Return how many of the run's summaries carry each note."""
    query = select(OutputRow.notes).filter_by(run_id=run_id).execution_options(yield_per=1000)
    return Counter(chain.from_iterable(session.scalars(query)))
