"""One summary and its program, made ready for the templates."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from markupsafe import Markup

from db.repositories.verdicts import Verdicts
from engine.evidence.clauses import Span
from engine.evidence.framing import framing
from engine.evidence.sources import summary_sources
from engine.evidence.steps import Verdict
from engine.evidence.support import Support
from engine.program.differences import only_deletes, origins, unexplained_share
from engine.program.graph import NO_SOURCE, GraphNode, program_graph, tree_of
from engine.program.provenance import matching_graph, node_id, trace, word_id
from engine.summarizers.interface import Summary
from study.runs.browsing import RunInfo
from study.runs.exploring import Inspection
from ui.web.components.program.words import marked_words, traceable_svg

PANE_PIXELS = 1040
_LABEL_PIXELS, _PADDING_PIXELS, _LETTER_PIXELS = 100, 20, 6.3


@dataclass(frozen=True)
class Explanation:
    """`nodes` is the program's graph or, with no program, the summary linked to its sources.

    `sources` are those of the `target`, if the program was searched for one.
    """

    nodes: Sequence[GraphNode]
    sentences: Sequence[str]
    has_program: bool = True
    target: Sequence[str] = ()
    checked: Verdicts = field(default_factory=Verdicts)
    sources: Sequence[Sequence[int]] = ()
    made_by_modules: bool = True

    @classmethod
    def of(cls, run: RunInfo, found: Inspection) -> "Explanation":
        output = found.output
        return cls(
            found.nodes(),
            output.document.sentences,
            output.program is not None,
            output.target,
            found.verdicts,
            found.sources,
            run.is_made_by_modules,
        )

    @classmethod
    def of_summary(
        cls,
        summary: Summary,
        sentences: Sequence[str],
        target: Sequence[str],
        made_by_modules: bool,
    ) -> "Explanation":
        """Explain what no run holds. A `target` is what the summary's program was searched for."""
        program = summary.program
        sources = summary_sources(summary.sentences, sentences, program, target)
        if program:
            nodes = program_graph(program, sentences)
        else:
            nodes = matching_graph(summary.sentences, sentences, sources)
        return cls(nodes, sentences, bool(program), target, Verdicts(), sources, made_by_modules)

    @cached_property
    def by_name(self) -> dict[str, GraphNode]:
        return {node.name: node for node in self.nodes}

    @cached_property
    def verdicts(self) -> dict[str, Verdict]:
        return {verdict.node: verdict for verdict in self.checked.steps or []}

    @cached_property
    def roots(self) -> list[GraphNode]:
        return [node for node in self.nodes if node.kind == "summary"]

    @cached_property
    def steps(self) -> list[GraphNode]:
        return [node for node in self.nodes if node.module]

    @cached_property
    def _targets(self) -> list[GraphNode]:
        return [
            GraphNode(f"T{at + 1}", "summary", text, None, (self.roots[at].name,))
            for at, text in enumerate(self.target)
        ]

    @cached_property
    def _origins(self) -> dict[str, str]:
        return trace([*self.nodes, *self._targets])

    @cached_property
    def is_deletion(self) -> bool:
        """Whether this is the work of a compressive summarizer, which only takes words out."""
        return not self.made_by_modules and all(
            step.module == "compression"
            and (source := self.by_name[step.inputs[0]]).kind == "document"
            and only_deletes(source.text or "", step.text or "")
            for step in self.steps
        )

    def tracing(self) -> dict[str, Any]:
        modules = {node_id(step.name): step.module for step in self.steps}
        return {"origins": self._origins, "modules": modules, "hasProgram": self.has_program}

    def svg(self, tree: int | None, pixels: int = PANE_PIXELS) -> Markup:
        nodes = self.nodes
        if tree and tree <= len(self.roots):
            nodes = tree_of(nodes, self.roots[tree - 1].name)
        depths: dict[str, int] = {}
        for node in nodes:
            depths[node.name] = 1 + max((depths[name] for name in node.inputs), default=0)
        ranks = max(depths.values(), default=1)
        box = (pixels - (ranks - 1) * _LABEL_PIXELS) / ranks - _PADDING_PIXELS
        return traceable_svg(tuple(nodes), min(max(24, int(box / _LETTER_PIXELS)), 52))

    def summary_words(self, root: GraphNode) -> Markup:
        if self.is_deletion and root.module:
            return self.input_words(root, 0)
        spans = _spans(self.checked.summary, self.roots.index(root))
        return marked_words(root.name, root.text or "", unsupported=spans)

    def input_words(self, step: GraphNode, position: int) -> Markup:
        texts, name = (
            [self.by_name[source].text or "" for source in step.inputs],
            step.inputs[position],
        )
        found = origins(texts, step.text or "")
        kept = {
            word_id(name, origin.word) for origin in found if origin and origin.text == position
        }
        return marked_words(name, texts[position], lambda id_: "span" if id_ in kept else "del")

    def output_words(self, step: GraphNode) -> Markup:
        return self._with_new_words_in("ins", step)

    def target_words(self, position: int) -> Markup:
        spans = _spans(self.checked.target, position)
        element = "span" if self.roots[position].has_no_source else "mark"
        return self._with_new_words_in(element, self._targets[position], spans)

    def document_words(self, position: int) -> Markup | str:
        name, text = f"D{position + 1}", self.sentences[position]
        return marked_words(name, text) if name in self.by_name else text

    def unexplained(self, position: int) -> float:
        return unexplained_share([self.target[position]], [self.roots[position].text or ""])

    def label(self, position: int) -> str | None:
        """Say why a sentence has no source, if it has none."""
        root = self.roots[position]
        if root.inputs:
            return None
        return framing(self.target[position] if self.target else root.text or "") or NO_SOURCE

    def resting_on(self, index: int) -> list[str]:
        """Return the summary sentences that have this document sentence as a source."""
        mark = "" if self.target else "'"
        return [f"S{n}{mark}" for n, own in enumerate(self.sources, start=1) if index in own]

    def errors_in(self, root: GraphNode) -> list[str]:
        """Return the unsupported steps whose errors reach this summary sentence."""
        verdicts = (self.verdicts.get(node.name) for node in tree_of(self.nodes, root.name))
        return [verdict.node for verdict in verdicts if verdict and verdict.reaches_summary]

    def _with_new_words_in(
        self, element: str, node: GraphNode, unsupported: Sequence[Span] = ()
    ) -> Markup:
        return marked_words(
            node.name,
            node.text or "",
            lambda id_: "span" if id_ in self._origins else element,
            unsupported,
        )


def _spans(found: Sequence[Support] | None, position: int) -> Sequence[Span]:
    return found[position].spans if found else ()
