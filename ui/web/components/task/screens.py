"""Screens as the browser's views take them. All of it is sent, so it holds nothing more."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from engine.modules.interface import Request
from engine.program.flaws import describe_flaw
from engine.program.graph import GraphNode, program_graph
from engine.program.tree import Step, inputs_of
from study.builder.builder import UNWRITTEN, Builder, Saved
from study.builder.draft import ANYWAY, NO_SOURCE, Draft, verb
from study.builder.outputs import Outputs
from study.core.screens import Ending, Example, Exercise, Form, Screen

Shown = dict[str, Any]


def shown_screen(screen: Screen, may_leave: bool, saved: Saved | None = None) -> Shown:
    """`saved` is an exercise's draft, if the caller has it already."""
    commands = [asdict(command) for command in screen.commands]
    shared = {"key": screen.key, "title": screen.title, "commands": commands}
    match screen:
        case Form():
            return asdict(screen) | {"view": "form", "keeps_work": screen.is_item}
        case Example():
            return shared | _example(screen)
        case Exercise(builder=builder):
            saved = saved or builder.record()
            shown = shown_builder(builder, saved, builder.outputs(saved.draft))
            return shared | shown | {"guidance": screen.guidance}
        case Ending():
            # With a code to copy, the page must stay.
            redirects = may_leave and bool(screen.url) and not screen.code
            return asdict(screen) | {"view": "ending", "redirects": redirects}


def shown_builder(builder: Builder, saved: Saved, outputs: Outputs) -> Shown:
    draft, state = saved.draft, saved.draft.state
    steps = outputs.steps[state.active]
    nodes = _draft_nodes(builder, draft, steps, outputs.waiting)
    inputs = {name for node in nodes for name in node["inputs"]}
    obstacles = {kind: draft.obstacle(kind) for kind in ("remove", "undo", "redo", "unsourced")}
    unfinished = draft.obstacle("submit", ANYWAY)
    is_unwritten = builder.takes_text and not outputs.program.is_executed
    return {
        "view": "builder",
        "keeps_work": True,
        "revision": len(saved.action_ids),
        "notice": draft.notice,
        "announcement": draft.news,
        "is_writing": outputs.waiting,
        "failure": _failure(builder, outputs),
        "sentences": builder.sentences,
        "targets": [
            {"text": text, "done": tree.root is not None, "started": bool(tree.steps)}
            for text, tree in zip(builder.targets, state.trees, strict=True)
        ],
        "active": state.active,
        "selection": state.selection,
        "steps": list(steps),
        "used": sorted(inputs & draft.sentence_names),
        "nodes": nodes,
        "tops": [node["name"] for node in nodes if node["name"] not in inputs],
        "wording": _wording(builder, draft, steps),
        "modules": [
            {"name": name, "label": verb(name), "arity": arity}
            for name, arity in builder.arities.items()
        ],
        "offers": [kind for kind, is_offered in builder.offers.items() if is_offered],
        "obstacles": obstacles | {"submit": unfinished or UNWRITTEN * is_unwritten},
        "loose": "" if unfinished else draft.obstacle("submit"),
    }


def _failure(builder: Builder, outputs: Outputs) -> str:
    """The model's own error is for the researcher, and may name their files."""
    if outputs.error and builder.takes_text:
        return "The model cannot write just now. Select each step, and type its text."
    return ""


def _example(screen: Example) -> Shown:
    nodes = program_graph(screen.program, screen.sentences) if screen.program else []
    return {
        "view": "example",
        "sentences": screen.sentences,
        "targets": [{"text": text} for text in screen.summary],
        "used": [node.name for node in nodes if node.kind == "document"],
        "nodes": [_node(node) for node in nodes],
        "tops": [node.name for node in nodes if node.kind == "summary"],
    }


def _node(node: GraphNode, selects: str | None = None, is_loose: bool = False) -> Shown:
    """`selects` is the name that a click on the node selects."""
    return {
        "name": node.name,
        "kind": node.kind,
        "text": node.text,
        "note": node.note,
        "inputs": node.inputs,
        "edge": node.module or "copy",
        "warning": node.flaw and describe_flaw(node.flaw),
        "selects": selects,
        "is_loose": is_loose,
    }


def _draft_nodes(
    builder: Builder, draft: Draft, steps: dict[str, Step], waiting: bool
) -> list[Shown]:
    tree, final = draft.state.tree, f"S{draft.state.active + 1}'"
    shown = {name for step in tree.steps for name in step.inputs} | {tree.root}
    nodes = [
        _node(GraphNode(f"D{number}", "document", text), f"D{number}")
        for number, text in enumerate(builder.sentences, start=1)
        if f"D{number}" in shown
    ]
    if tree.root and tree.root in draft.sentence_names:
        nodes.append(_node(GraphNode(final, "summary", None, None, (tree.root,)), tree.root))
    if tree.root == NO_SOURCE:
        nodes.append(
            _node(GraphNode(final, "summary", "(Remove takes this back)", note="no source"))
        )
    loose = tree.loose_steps if tree.root else []
    for step in tree.steps:
        made, is_root = steps[step.name], step.name == tree.root
        node = GraphNode(
            step.name,
            "summary" if is_root else "intermediate",
            made.text or ("Writing…" if waiting else None),
            step.module,
            step.inputs,
            made.flaw,
            f"= {final}" if is_root else "(not used)" if step.name in loose else None,
        )
        nodes.append(_node(node, step.name, step.name in loose))
    return nodes


def _wording(builder: Builder, draft: Draft, steps: dict[str, Step]) -> Shown | None:
    """Return what a person can choose from as the text of the one step that is selected."""
    state = draft.state
    if not builder.takes_text or len(state.selection) != 1 or state.selection[0] not in steps:
        return None
    step = steps[name := state.selection[0]]
    inputs: Sequence[str] = ()
    target = builder.targets[state.active]
    options: list[Shown] = (
        [{"text": target, "hint": "The summary sentence itself"}] if target else []
    )
    if all(not isinstance(child, Step) or child.text for child in step.children):
        inputs = inputs_of(step, builder.sentences)
    if inputs and builder.shows_outputs:
        request = Request(step.module, tuple(inputs))
        stored = builder.workspace.step_store(builder.fingerprint).get([request])
        options += (
            {"text": text, "hint": flaw and describe_flaw(flaw)}
            for text, flaw in stored.get(request, ())
        )
    return {"name": name, "text": step.text or "", "inputs": inputs, "options": options}
