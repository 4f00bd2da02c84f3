"""Read-only views of a program: its graph, its steps, its document and its summary."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from html import escape

import streamlit as st

from engine.modules.guards import describe_flaw
from engine.program.differences import WORD, origins
from engine.program.drawing import draw_nodes
from engine.program.graph import GraphNode, program_graph
from engine.program.tree import Program, leaves
from ui.web.components.assets import asset

_SIZE_IN_POINTS = re.compile(r'<svg width="(\d+)pt" height="(\d+)pt"')


@lru_cache(maxsize=256)
def inline_svg(nodes: tuple[GraphNode, ...], columns: int) -> str:
    """Return the drawing with a pixel for each point, which is the size that its font asks for."""
    svg = draw_nodes(nodes, "svg", columns).decode()
    sized = r'<svg width="\1" height="\2" style="--width: \1px"'
    return _SIZE_IN_POINTS.sub(sized, svg[svg.index("<svg") :], count=1)


def show_program(program: Program, sentences: Sequence[str], key: str, columns: int = 38) -> None:
    """Show the graph, the steps and the document, each on a tab."""
    graph, steps, document = st.tabs(["Program", "Steps", "Document"])
    with graph:
        show_graph(program, sentences, key, columns)
    with steps:
        show_steps(program, sentences, key)
    with document:
        show_document(sentences, used_sentences(program), key)


def used_sentences(program: Program) -> set[int]:
    return {index for tree in program.trees for index in leaves(tree)}


def show_graph(program: Program, sentences: Sequence[str], key: str, columns: int = 38) -> None:
    svg = inline_svg(tuple(program_graph(program, sentences)), columns)
    _show(f'<div class="drawing">{svg}</div>', f"{key}-graph")


def show_document(sentences: Sequence[str], used: Collection[int], key: str) -> None:
    rows = (
        _row(f"D{index + 1} ✓", "document", escape(text), "used")
        if index in used
        else _row(f"D{index + 1}", "neutral", escape(text))
        for index, text in enumerate(sentences)
    )
    _show("".join(rows), f"{key}-document")


def show_summaries(summary: Sequence[str], reference: Sequence[str], key: str) -> None:
    ours = [_row(f"S{n}'", "summary", escape(text)) for n, text in enumerate(summary, 1)]
    theirs = [_row(f"S{n}", "neutral", escape(text)) for n, text in enumerate(reference, 1)]
    cards = (
        _card(title, rows) for title, rows in [("Summary", ours), ("Reference", theirs)] if rows
    )
    _show(f'<div class="columns">{"".join(cards)}</div>', f"{key}-summaries")


def show_steps(program: Program, sentences: Sequence[str], key: str) -> None:
    nodes = {node.name: node for node in program_graph(program, sentences)}
    cards = [
        _step_card(node, [nodes[n] for n in node.inputs]) for node in nodes.values() if node.module
    ]
    legend = "Words are <del>dropped</del>, kept or <ins>introduced</ins>."
    if not cards:
        legend = "This program has no steps: it copies its sentences."
    _show(f'<p class="quiet">{legend}</p>{"".join(cards)}', f"{key}-steps")


def _step_card(node: GraphNode, inputs: Sequence[GraphNode]) -> str:
    found = origins([one.text or "" for one in inputs], node.text or "")
    rows = [
        _row(one.name, one.kind, _marked(one, "del", {o.word for o in found if o and o.text == at}))
        for at, one in enumerate(inputs)
    ]
    kept = {at for at, origin in enumerate(found) if origin}
    rows.append(_row(node.name, node.kind, _marked(node, "ins", kept)))
    if node.flaw:
        rows.append(f'<div class="sentence flaw">! {escape(describe_flaw(node.flaw))}</div>')
    return _card(f"{node.module} → {node.name}", rows, "step")


def _marked(node: GraphNode, element: str, kept: Collection[int]) -> str:
    gaps, words = WORD.split(node.text or ""), WORD.findall(node.text or "")
    marked = (
        one if at in kept else f"<{element}>{one}</{element}>" for at, one in enumerate(words)
    )
    return "".join(escape(gap) + word for gap, word in zip(gaps, [*marked, ""], strict=True))


def _card(title: str, rows: Sequence[str], look: str = "") -> str:
    return f'<section class="card {look}"><h4>{escape(title)}</h4>{"".join(rows)}</section>'


def _row(name: str, kind: str, html: str, look: str = "") -> str:
    tag = f'<span class="tag {kind}">{name}</span>'
    return f'<div class="sentence {look}">{tag}<span>{html}</span></div>'


def _show(html: str, key: str) -> None:
    panel = st.components.v2.component(
        "sumprog_panel",
        html='<div class="root"></div>',
        css=asset("shared.css", "panel.css"),
        js=asset("panel.js"),
    )
    panel(data={"html": html}, key=key)
