"""A participant's program beside the model's."""

import streamlit as st

from engine.metrics.tables import Table
from engine.program.graph import program_graph, tree_of
from study.core.records import records_as
from study.kinds.simulation.answers import read_answers
from study.kinds.simulation.protocol import SimulationProtocol
from study.kinds.simulation.scoring import LABELS
from study.workspace.workspace import Workspace
from ui.web.components.program.view import show_graph
from ui.web.components.text import show_notice, show_table, show_text
from ui.web.components.widgets import selected

COLUMNS = 19


def render(workspace: Workspace, study: str) -> None:
    answers = read_answers(
        workspace, records_as(workspace, study, SimulationProtocol), with_excluded=True
    )
    if not answers:
        show_notice("Nobody has submitted a program yet.")
        return
    who, which = st.columns([1, 3])
    with who:
        people = list(dict.fromkeys(answer.participant for answer in answers))
        person = selected("Participant", people, f"participant:{study}")
    own = {
        f"{answer.document}, {answer.phase} training": answer
        for answer in answers
        if answer.participant == person
    }
    with which:
        answer = own[selected("Answer", list(own), f"answer:{study}")]
    if answer.scores:
        show_table(
            Table(["", *LABELS.values()], [["Score", *(f"{answer.scores[m]:.2f}" for m in LABELS)]])
        )
    else:
        show_notice("This answer is pending: its new steps have not been executed yet.")
    model = answer.model
    programs = {person: answer.program, "The model": model.program}
    for number, sentence in enumerate(model.summary, 1):
        show_text(f"S{number}: {sentence}", "prose")
        for column, name in zip(st.columns(2, border=True), programs, strict=True):
            with column:
                show_text(name, "caption")
                nodes = tree_of(program_graph(programs[name], model.sentences), f"S{number}'")
                show_graph(nodes, f"{name}-{number}", COLUMNS)
