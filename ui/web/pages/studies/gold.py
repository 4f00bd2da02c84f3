"""An annotation study's differing trees side by side, and the run that its programs become."""

from functools import partial

import streamlit as st

from engine.errors import SumprogError
from engine.metrics.structure import outline
from engine.program.graph import program_graph, tree_of
from study.kinds.annotation.answers import Annotated
from study.kinds.annotation.gold import annotated_in, make_gold_run, rule
from study.service.lifecycle import StudyInfo
from study.workspace.workspace import Workspace
from ui.web.components.program.view import show_graph
from ui.web.components.text import show_notice, show_text
from ui.web.pages.studies import rulings, unsaved

COLUMNS = 24
SIDE_BY_SIDE = 2


def render(workspace: Workspace, info: StudyInfo) -> None:
    study = info.name
    disputed = {found.item_id: found for found in annotated_in(workspace, study) if found.contested}
    unsettled = [item for item, summary in disputed.items() if summary.unsettled]
    choosing, making = st.columns(2, gap="large", vertical_alignment="bottom")
    with making:
        _offer_run(workspace, study)
    if not disputed:
        show_notice("Nobody differs on any tree so far. Differences will be shown here.")
        return
    names = {
        item: summary.document + " (review)" * bool(summary.outlived)
        for item, summary in disputed.items()
    }
    label = f"Documents with differences: {len(unsettled)} of {len(disputed)} to settle"
    at = rulings.choose_dispute(choosing, label, study, names, unsettled)
    _show_document(workspace, study, disputed[at])


def _offer_run(workspace: Workspace, study: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = unsaved.kept_line(st, "Name of the run", f"gold:{study}", f"{study}-gold").strip()
        is_wanted = st.button("Make a run of the gold programs")
    if is_wanted:
        try:
            show_notice(f"Made the run '{name}': {make_gold_run(workspace, study, name)}")
        except SumprogError as error:
            show_notice(str(error), "error")


def _show_document(workspace: Workspace, study: str, summary: Annotated) -> None:
    with st.expander("The document"):
        show_text("\n".join(f"D{n}  {text}" for n, text in enumerate(summary.item.sentences, 1)))
    chosen = {at: person for at in summary.contested if (person := _choose(study, summary, at))}
    save = partial(rule, workspace, study, summary.item_id, chosen)
    rulings.offer_saving(study, summary.item_id, summary.note, save)


def _choose(study: str, summary: Annotated, sentence: int) -> str | None:
    """Show the trees for a sentence, and return whose is chosen."""
    name, key = f"S{sentence + 1}", f"{summary.item_id}-{sentence}"
    show_text(f"{name}: {summary.item.targets[sentence]}", "prose")
    versions = {people[0]: ", ".join(people) for people in summary.versions(sentence)}
    for place, (person, people) in enumerate(versions.items()):
        if not place % SIDE_BY_SIDE:
            columns = st.columns(SIDE_BY_SIDE, border=True)
        with columns[place % SIDE_BY_SIDE]:
            show_text(people, "caption")
            nodes = program_graph(summary.programs[person], summary.item.sentences)
            show_graph(tree_of(nodes, f"{name}'"), f"{key}-{person}", COLUMNS)
    builders = {outline(summary.programs[person].trees[sentence]): person for person in versions}
    ruled = outline(summary.ruling[sentence]) if sentence in summary.ruling else ""
    if ruled and ruled not in builders:
        show_notice(f"The ruling is {ruled}, which nobody who is included built.", "warning")
    label, entry = f"Whose tree stands for {name}?", rulings.entry(study, summary.item_id, sentence)
    chosen: str | None = unsaved.kept_choice(
        st.radio, label, entry, versions, builders.get(ruled), horizontal=True
    )
    return chosen
