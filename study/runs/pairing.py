"""Pairs summaries with documents by position, and notices a run whose pairs have slipped."""

from collections.abc import Iterable, Iterator

from sqlalchemy.orm import Session

from db.repositories import corpora, names, row_orders, summaries
from db.repositories.row_orders import RowOrder
from db.tables.runs import RunRow
from engine.corpus.readers.summaries import Summary
from engine.corpus.slips import REACH, Pair, find_slip
from engine.errors import SumprogError
from engine.wording import counted
from study.runs.import_report import ImportReport
from study.runs.import_store import is_imported
from study.workspace.workspace import Workspace

_NOT_RECORDED = (
    "This corpus has no record of rows that were repeated or skipped, so its documents were "
    "counted. Importing its file again makes that record, and adds nothing."
)


def order_for(
    session: Session, corpus_id: int, count: int, limit: int | None, report: ImportReport
) -> RowOrder:
    """Return the document of each of `count` rows.

    They may follow all that was imported, one import, or the corpus as it is exported.
    """
    imports = row_orders.of_corpus(session, corpus_id)
    documents: RowOrder = [*corpora.keys_in_order(session, corpus_id)]
    rows = [key for order in imports for key in order]
    is_recorded = set(rows) >= set(documents)
    whole = rows if is_recorded else documents

    def fits(order: RowOrder) -> bool:
        return len(order) >= count and not any(order[count:])

    if fits(whole) or (count == limit and count <= len(whole)):
        if not is_recorded:
            report.notes.append(_NOT_RECORDED)
        return whole[:count]
    if count == len(documents):
        report.notes.append(
            f"Matched to the corpus's {counted(count, 'document')}, as it is exported, and not to "
            f"the {counted(len(rows), 'row')} that it was imported from."
        )
        return documents
    if len(fitting := [order for order in imports if fits(order)]) == 1:
        report.notes.append(f"Matched to the one import of {counted(count, 'row')}.")
        return fitting[0][:count]
    raise _mismatch(count, len(whole), len(documents), is_recorded)


def in_order_of(
    order: RowOrder, given: Iterable[Summary], report: ImportReport
) -> Iterator[Summary]:
    """Yield each summary with its document's id. A repeated document keeps its first summary."""
    first: dict[str, int] = {}
    for key, summary in zip(order, given, strict=True):
        content = hash((summary.sentences, *(program for program, _ in summary.written)))
        if key is None:
            report.skip(f"{summary.place}: its document had no text.")
        elif summary.is_empty or first.setdefault(key, content) == content:
            yield summary._replace(key=key)
        else:
            report.skip(
                f"{summary.place}: it is a second summary of the repeated document '{key}'."
            )


def slip_warning(workspace: Workspace, run: str) -> str | None:
    """Return a warning if an imported run's summaries seem to belong to other documents."""
    with workspace.database.read() as session:
        row = names.get(session, RunRow, run)
        if not is_imported(row.system, row.settings):
            return None
        slip = find_slip(Pair(*found) for found in summaries.beside_documents(session, row, REACH))
    if slip is None:
        return None
    return (
        f"The rows of the run '{run}' seem to have slipped. A nearby document fits "
        f"{counted(slip.summaries, 'summary', 'summaries')} much better than the one given: "
        f"that of '{slip.key}' fits '{slip.better_key}'. Look there for a missing or extra row, "
        "then delete the run and import it again."
    )


def _mismatch(count: int, rows: int, documents: int, is_recorded: bool) -> SumprogError:
    problem = f"Cannot match {counted(count, 'row')} in order to {counted(documents, 'document')}"
    problem += f", imported from {counted(rows, 'row')}." if rows != documents else "."
    if not is_recorded:
        return SumprogError(f"{problem} {_NOT_RECORDED} Do that first.")
    return SumprogError(
        f"{problem} A missing or extra row would shift all that follow it, and a table's empty row "
        f"is not counted. If one file only stops early, add --limit {min(count, rows)}."
    )
