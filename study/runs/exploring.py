"""What the explorer shows of a run: a page of documents, one in full, or an overview."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy.orm import Session

from db.repositories import catalog, entailments, filtering, names, runs, totals, verdicts
from db.repositories.catalog import Annotation, Tally
from db.repositories.filtering import Selection
from db.repositories.runs import Output
from db.repositories.totals import BIN_WIDTH, Bin
from db.repositories.verdicts import Verdicts
from db.tables.runs import ListingRow, RunRow
from engine.errors import SumprogError
from engine.evidence.steps import Verdict
from engine.metrics.facets import DOUBTED, REACHES, UNSUPPORTED
from engine.metrics.rouge import LABELS
from engine.program.flaws import describe_flaw
from engine.program.graph import GraphNode, program_graph
from engine.program.provenance import matching_graph
from study.runs.browsing import read_output
from study.runs.sources import sources_of
from study.workspace.workspace import Workspace

PAGE_SIZE = 25
MAX_NOTE_CHARACTERS = 2_000
BETWEEN_NOTES = " | "
MAX_SELECTION = 1_000
PERCENTAGES = LABELS | {"support": "Support", "unexplained": "Unexplained %"}
MEASURES = PERCENTAGES | {"words": "Words", "height": "Height", "steps": "Steps", "flags": "Flags"}


@dataclass(frozen=True, slots=True)
class Row:
    key: str
    summary: str
    listing: ListingRow
    tags: dict[str, int]


@dataclass(frozen=True, slots=True)
class Page:
    """`start` is the number of rows before these. If not `exact`, there are more than `count`."""

    rows: list[Row]
    start: int
    count: int
    exact: bool
    has_more: bool


@dataclass(frozen=True, slots=True)
class Inspection:
    """One output with all that is known of it."""

    output: Output
    annotation: Annotation
    verdicts: Verdicts

    @property
    def sources(self) -> list[list[int]]:
        return sources_of(self.output)

    def nodes(self) -> list[GraphNode]:
        """Return the graph, in which a step's `flaw` also says what the NLI model found."""
        output = self.output
        if output.program is None:
            return matching_graph(output.summary, output.document.sentences, self.sources)
        found = {
            verdict.node: _fault(verdict)
            for verdict in self.verdicts.steps or []
            if verdict.is_unsupported
        }
        return [
            replace(node, flaw="; ".join(filter(None, faults)) or None)
            for node in program_graph(output.program, output.document.sentences)
            for faults in [(node.flaw and describe_flaw(node.flaw), found.get(node.name))]
        ]


@dataclass(frozen=True, slots=True)
class Histogram:
    measure: str
    mean: float
    edges: list[int]
    counts: list[int]


def list_page(workspace: Workspace, run: str, selection: Selection, number: int = 1) -> Page:
    start = (number - 1) * PAGE_SIZE
    with workspace.database.read() as session:
        found = filtering.find(session, _run_id(session, run), selection, start, PAGE_SIZE)
        ids = [listing.output_id for listing in found.listings]
        texts, tags = runs.keys_and_summaries(session, ids), catalog.tags_of(session, ids)
    rows = [
        Row(texts[at][0], " ".join(texts[at][1]), listing, tags[at])
        for at, listing in zip(ids, found.listings, strict=True)
    ]
    return Page(rows, start, found.count, found.exact, found.has_more)


def page_of(workspace: Workspace, run: str, selection: Selection, document_id: str) -> int | None:
    """Return the number of the page that lists a document, if one does."""
    with workspace.database.read() as session:
        run_id = _run_id(session, run)
        output = runs.output_for(session, run_id, document_id)
        before = filtering.position_of(session, run_id, selection, output.id) if output else None
    return None if before is None else before // PAGE_SIZE + 1


def unchecked(workspace: Workspace, run: str, selection: Selection) -> int:
    """Count the summaries that lack the verdicts by which `selection` filters or sorts."""
    measures = [selection.order, *(bounds.measure for bounds in selection.ranges)]
    if "support" in measures or DOUBTED in selection.tags:
        kind = verdicts.DOCUMENT
    elif {UNSUPPORTED, REACHES} & set(selection.tags):
        kind = verdicts.STEPS
    else:
        return 0
    with workspace.database.read() as session:
        run_id = _run_id(session, run)
        checked = entailments.count_in_run(session, run_id, kind)
        return runs.count_summaries(session, run_id) - checked


def selected_documents(workspace: Workspace, run: str, selection: Selection) -> list[str]:
    with workspace.database.read() as session:
        keys = filtering.matching_keys(session, _run_id(session, run), selection, MAX_SELECTION + 1)
    if not 0 < len(keys) <= MAX_SELECTION:
        raise SumprogError(
            f"A study takes 1 to {MAX_SELECTION:,} documents from here. Change the filters, "
            "or bookmark the documents that you want and filter by that flag."
        )
    return keys


def inspect(workspace: Workspace, run: str, document_id: str) -> Inspection:
    output = read_output(workspace, run, document_id)
    with workspace.database.read() as session:
        annotation = catalog.annotation(session, output.id)
        return Inspection(output, annotation, verdicts.of_output(session, output.id))


def annotate(
    workspace: Workspace,
    run: str,
    document_id: str,
    *,
    bookmarked: bool | None = None,
    note: str | None = None,
    replacing: Sequence[str] | None = None,
) -> bool:
    """Change the bookmark or the note of one output, and leave the other as it is.

    `replacing` has the notes that the writer saw or sent before, oldest first. Anything else is
    someone else's, and stays beside the new note. Return whether there was any such text.
    """
    changes: dict[str, object] = {} if bookmarked is None else {"bookmarked": bookmarked}
    if note is not None:
        if len(note) > MAX_NOTE_CHARACTERS:
            raise SumprogError(f"A note holds up to {MAX_NOTE_CHARACTERS:,} characters.")
        changes["note"] = note = _storable(note)
    output = read_output(workspace, run, document_id)
    with workspace.database.write() as session:
        if note is not None and replacing is not None:
            stored = catalog.annotation(session, output.id).note
            changes["note"] = _merged(stored, note, [*map(_storable, replacing)])
        catalog.annotate(session, output.id, **changes)
    return changes.get("note") != note


def _storable(note: str) -> str:
    return note.replace("\x00", "").strip()


def _merged(stored: str, note: str, earlier: Sequence[str]) -> str:
    """Put `note` in the place of its writer's earlier text, or else after all that is there."""
    if stored in earlier:
        return note
    bar = BETWEEN_NOTES
    for own in filter(None, [note, *reversed(earlier)]):
        before, found, after = f"{bar}{stored}{bar}".partition(f"{bar}{own}{bar}")
        if found:
            return bar.join(filter(None, [before.removeprefix(bar), note, after.removesuffix(bar)]))
    return bar.join(filter(None, [stored, note]))


def tallies(workspace: Workspace, run: str) -> dict[str, Tally]:
    with workspace.database.read() as session:
        return catalog.tallies(session, _run_id(session, run))


def histograms(workspace: Workspace, run: str) -> list[Histogram]:
    """Return ten bins of each score that the run has, and of its summaries' lengths."""
    with workspace.database.read() as session:
        bins = totals.bins(session, _run_id(session, run))
    return [_histogram(name, bins[name]) for name in [*PERCENTAGES, "words"] if name in bins]


def _histogram(measure: str, bins: Sequence[Bin]) -> Histogram:
    """Each bar is a whole number of the stored bins."""
    width = 10 if measure in PERCENTAGES else BIN_WIDTH * (bins[-1].low // (10 * BIN_WIDTH) + 1)
    counts = [0] * 10
    for low, documents, _ in bins:
        counts[min(low // width, 9)] += documents  # The last is closed, to take a score of 100.
    mean = sum(own.total for own in bins) / sum(counts)
    return Histogram(measure, mean, list(range(0, 10 * width + 1, width)), counts)


def _run_id(session: Session, run: str) -> int:
    return names.get(session, RunRow, run).id


def _fault(verdict: Verdict) -> str:
    fate = f"{verdict.dropped_by} drops the error" if verdict.dropped_by else "reaches the summary"
    return f"unsupported; {fate}"
