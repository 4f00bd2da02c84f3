"""An LLM behind an endpoint, which writes a plain summary or a program."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from engine.corpus.document import Document
from engine.corpus.markup import summary_sentences
from engine.errors import SumprogError
from engine.modules.backends.endpoint import Endpoint, Message, UnusableReply
from engine.modules.interface import Candidate, Request, StepStore
from engine.modules.quoting import QUOTES_ARE_DATA, quoted, unquoted
from engine.program.notation import format_program, parse_program
from engine.program.tree import Program
from engine.summarizers.interface import Summary
from engine.wording import counted

MAX_REPLY_TOKENS = 512
ATTEMPTS = 2
_SYSTEM = {"role": "system", "content": f"You summarize documents. {QUOTES_ARE_DATA}"}
_MEANINGS = {
    "compression": "drops words from a sentence",
    "paraphrase": "says a sentence in other words",
    "fusion": "joins two sentences into one",
}
_EXAMPLE = (
    "The town library, which opened in 1911, will close for repairs in March.",
    "Readers can return their books at the post office.",
    "A storm damaged the roof.",
    "The damage will cost $80,000 to mend.",
)
# Trees that are a line of their own, after at most a bullet, a number or a label such as `S1 =`.
_LINE_OF_TREES = re.compile(r"^[ \t*`\d.)-]*+(?:[\w' ]{1,20}[:=][ *`]*+)?(\[.*\])[ `.,;]*$", re.M)
_BARE_LEAF = re.compile(r"(?<![<\w])D\d+\b(?!>)")


@dataclass(frozen=True, slots=True)
class Llm:
    endpoint: Endpoint
    temperature: float
    max_tokens: int

    def ask(self, messages: Sequence[Message]) -> str:
        return self.endpoint.ask([_SYSTEM, *messages], self.max_tokens, self.temperature)


def write_summary(llm: Llm, sentences: int, document: Document) -> Summary:
    prompt = (
        f"Document: {quoted(' '.join(document.sentences))}\n\n"
        f"Summarize the document in at most {counted(sentences, 'sentence')}. "
        "Reply with the summary and nothing else."
    )
    if summary := summary_sentences(unquoted(llm.ask([{"role": "user", "content": prompt}]))):
        return Summary(summary)
    raise UnusableReply(f"The reply of {llm.endpoint.model} was empty.")


def write_program(
    llm: Llm, sentences: int, arities: Mapping[str, int], store: StepStore, document: Document
) -> Summary:
    """The program waits in the `store`, so that a step that fails does not cost it again."""
    # Without a worked example, a small model copies the document out.
    messages = [
        {"role": "user", "content": f"{_task(_EXAMPLE, 2)} {describe_notation(arities)}"},
        {"role": "assistant", "content": _example_program(arities)},
        {"role": "user", "content": _task(document.sentences, sentences)},
    ]
    asked = json.dumps([llm.endpoint.url, llm.endpoint.model, llm.temperature, messages])
    request = Request("llm-program", (hashlib.sha256(asked.encode()).hexdigest(),))
    if not (stored := store.get([request])):
        program = _asked_program(llm, messages, arities, len(document.sentences))
        stored = store.put({request: (Candidate(format_program(program)),)})
    return Summary((), parse_program(stored[request][0].text))


def numbered(sentences: Sequence[str]) -> str:
    return "\n".join(f"<D{number}> {quoted(text)}" for number, text in enumerate(sentences, 1))


def describe_notation(arities: Mapping[str, int]) -> str:
    lines = [
        "A program has one tree in square brackets for each summary sentence. A tree is one of:",
        "- a sentence of the document, such as <D2>, which is copied whole",
    ]
    for name, arity in arities.items():
        meaning = f", which {_MEANINGS[name]}" if name in _MEANINGS else ""
        lines.append(f"- {name}({', '.join(['tree'] * arity)}){meaning}")
    lines.append(f"An example of the form: {_example_program(arities)}")
    return "\n".join([*lines, "Reply with the program and nothing else."])


def program_in(reply: str, arities: Mapping[str, int], sentence_count: int) -> Program:
    """Read a reply under the grammar. Fences, labels, `D1` for `<D1>` and capitals are forgiven."""
    trees = re.sub(r"\][\s,;]*\[", "] [", " ".join(_LINE_OF_TREES.findall(reply)))
    trees = re.sub(r"\w+(?=\()", lambda name: name[0].lower(), _BARE_LEAF.sub(r"<\g<0>>", trees))
    if not trees:
        raise SumprogError("There is no line of trees in square brackets.")
    program = parse_program(trees, arities, sentence_count).without_text()
    if len(program.sourced_trees()) < len(program.trees):
        raise SumprogError("A tree is empty.")
    return program


def correction(reply: str, error: SumprogError) -> list[Message]:
    """Return the turns that show a model what was wrong with its reply."""
    told = f"That cannot be used. {error}\nReply again, in the form that was asked for."
    return [{"role": "assistant", "content": reply}, {"role": "user", "content": told}]


def _task(document: Sequence[str], sentences: int) -> str:
    most = counted(sentences, "sentence")
    return f"{numbered(document)}\n\nWrite a program that summarizes this in at most {most}."


def _example_program(arities: Mapping[str, int]) -> str:
    trees: dict[int, str] = {}
    for name, arity in arities.items():
        trees.setdefault(arity, f"[{name}({'<D1>' if arity == 1 else '<D3>, <D4>'})]")
    return " ".join(trees[arity] for arity in sorted(trees))


def _asked_program(
    llm: Llm, messages: list[Message], arities: Mapping[str, int], count: int
) -> Program:
    problem = ""
    for _ in range(ATTEMPTS):
        reply = llm.ask(messages)
        try:
            return program_in(reply, arities, count)
        except SumprogError as error:
            messages, problem = [*messages, *correction(reply, error)], str(error)
    raise UnusableReply(f"{llm.endpoint.model} wrote no program in {ATTEMPTS} tries. {problem}")
