"""Where each word of a program came from."""

from collections.abc import Sequence
from itertools import pairwise

from engine.program.differences import origins, words_of
from engine.program.graph import GraphNode

LIKELY_SOURCES = 3


def word_id(node: str, position: int) -> str:
    """Return `S1.3` for the word at position 2 of S1'."""
    return f"{node_id(node)}.{position + 1}"


def node_id(node: str) -> str:
    return node.removesuffix("'")


def trace(nodes: Sequence[GraphNode]) -> dict[str, str]:
    """Return the id of the word that each word was one step earlier, unless it is new."""
    texts = {node.name: node.text or "" for node in nodes}
    return {
        word_id(node.name, at): word_id(node.inputs[origin.text], origin.word)
        for node in nodes
        for at, origin in enumerate(origins([texts[n] for n in node.inputs], texts[node.name]))
        if origin
    }


def matching_graph(summary: Sequence[str], sentences: Sequence[str]) -> list[GraphNode]:
    """For a summary with no program, link each sentence to those that share its phrases."""
    offered = [_phrases(text) for text in sentences]
    roots, used = [], set()
    for number, text in enumerate(summary, start=1):
        wanted, chosen = _phrases(text), []
        for _ in range(LIKELY_SOURCES):
            shared = [len(wanted & phrases) for phrases in offered]
            if not any(shared):
                break
            chosen.append(best := shared.index(max(shared)))
            wanted -= offered[best]
        used |= set(chosen)
        inputs = tuple(f"D{index + 1}" for index in chosen)
        roots.append(GraphNode(f"S{number}'", "summary", text, None, inputs))
    return [GraphNode(f"D{at + 1}", "document", sentences[at]) for at in sorted(used)] + roots


def _phrases(text: str) -> set[tuple[str, str]]:
    return set(pairwise(words_of(text)))
