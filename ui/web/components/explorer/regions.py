"""Everything that the server does to show a view: it reads the workspace and fills the page."""

from collections.abc import Mapping, Sequence

from db.repositories.catalog import Tally
from engine.errors import SumprogError
from engine.metrics.facets import POSITION_BINS
from study.runs import exploring
from study.runs.browsing import RunInfo
from study.runs.exploring import Page
from study.workspace.workspace import Workspace
from ui.web.components.explorer.markup import render
from ui.web.components.explorer.view import TAG_FILTERS, View
from ui.web.components.program.explanation import Explanation

COMMONEST_SHAPES = 40


def settled(view: View, runs: Mapping[str, RunInfo]) -> View:
    """Return the view with runs that exist, and that can be compared."""
    run = runs.get(view.run) or next(iter(runs.values()))
    versus = view.versus if view.versus in _comparable(run, runs) else ""
    return view.model_copy(update={"run": run.name, "versus": versus})


def why_unsettled(view: View, runs: Mapping[str, RunInfo]) -> str:
    """Say why `settled` shows other runs than a link asked for, if it does."""
    for name in (view.run, view.versus):
        if name and name not in runs:
            return f"There is no run named '{name}' with any summaries."
    if view.versus != settled(view, runs).versus:
        return f"'{view.versus}' cannot be compared here. Choose another run of the same corpus."
    return ""


def moved(workspace: Workspace, view: View, by: int) -> View:
    """Return the view of the next document or the one before, on another page if need be."""
    page = _page(workspace, view)
    keys = [row.key for row in page.rows]
    if view.document and view.document not in keys:
        return view.changed(document="")
    at = (keys.index(view.document) if view.document else 0) + by
    if 0 <= at < len(keys):
        return view.changed(document=keys[at])
    if by > 0:
        return view.changed(page=view.page + 1) if page.has_more else view
    if view.page == 1:
        return view
    view = view.changed(page=view.page - 1)
    rows = _page(workspace, view).rows
    return view.changed(document=rows[-1].key) if rows else view


def fill(
    workspace: Workspace, runs: Mapping[str, RunInfo], view: View, notice: str = ""
) -> tuple[View, dict[str, str]]:
    """Return the view as it is shown, and the HTML of each region of the page."""
    run, page = runs[view.run], _page(workspace, view)
    if view.page > 1 and not page.rows:
        view = view.model_copy(update={"page": 1})
        page = _page(workspace, view)
    if view.document and all(row.key != view.document for row in page.rows):
        number = exploring.page_of(workspace, run.name, view.selection(), view.document)
        view = view.model_copy(update={"page": number or view.page})
        page = _page(workspace, view)
    unchecked = exploring.unchecked(workspace, run.name, view.selection())
    tags = _by_kind(exploring.tallies(workspace, run.name))
    heading = body = ""
    if view.overview:
        charts = exploring.histograms(workspace, run.name)
        body = render("overview", run=run, histograms=charts, tags=tags, bins=POSITION_BINS)
    elif page.rows:
        view = view.model_copy(update={"document": view.document or page.rows[0].key})
        try:
            first = exploring.inspect(workspace, run.name, view.document)
        except SumprogError:
            notice = f"This run has no summary of '{view.document}', so here is its first document."
            view = view.changed(document=page.rows[0].key)
            first = exploring.inspect(workspace, run.name, view.document)
        sides = [(run, first, Explanation.of(run, first))]
        if other := runs.get(view.versus):
            try:
                second = exploring.inspect(workspace, other.name, view.document)
                sides.append((other, second, Explanation.of(other, second)))
            except SumprogError:
                notice = f"'{other.name}' has no summary of this document to compare."
        heading = render("heading", sides=sides)
        body = render("detail", sides=sides, tree=view.tree)
    else:
        body = render("nothing")
    return view, {
        "toolbar": render(
            "toolbar", view=view, runs=runs, others=_comparable(run, runs), tags=tags
        ),
        "list": render("list", view=view, run=run, page=page),
        "notice": render("notice", text=notice, run=run, unchecked=unchecked),
        "heading": heading,
        "body": body,
    }


def _page(workspace: Workspace, view: View) -> Page:
    return exploring.list_page(workspace, view.run, view.selection(), view.page)


def _comparable(run: RunInfo, runs: Mapping[str, RunInfo]) -> Sequence[str]:
    return [
        other.name for other in runs.values() if other.corpus == run.corpus and other is not run
    ]


def _by_kind(tallies: Mapping[str, Tally]) -> dict[str, dict[str, Tally]]:
    """Return the tallies of modules, of shapes and so on, the commonest first."""
    kinds: dict[str, dict[str, Tally]] = {kind: {} for kind in TAG_FILTERS}
    for tag, tally in sorted(tallies.items(), key=lambda pair: (-pair[1].uses, pair[0])):
        kind, _, value = tag.partition(":")
        if kind in kinds and len(kinds[kind]) < COMMONEST_SHAPES:
            kinds[kind][value] = tally
    kinds["height"] = dict(sorted(kinds["height"].items(), key=lambda pair: int(pair[0])))
    return kinds
