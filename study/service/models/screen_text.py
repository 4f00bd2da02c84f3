"""A participant's screens as a model reads them. It is given the screen, and so nothing more."""

from collections.abc import Sequence

from engine.modules.quoting import QUOTES_ARE_DATA, quoted
from engine.program.flaws import describe_flaw
from engine.program.graph import program_graph
from engine.program.notation import format_program
from engine.summarizers.llm import describe_notation, numbered
from engine.wording import counted
from study.core.screens import Example, Exercise, Form, Question, Task

SYSTEM_PROMPT = (
    "You are taking part in a study, whose screens are given to you as text. Answer the last "
    f"screen, in the form that it asks for. {QUOTES_ARE_DATA}"
)
NOTHING = "none"


def asks_nothing(screen: Task) -> bool:
    return isinstance(screen, Example) or (isinstance(screen, Form) and not screen.questions)


def as_text(screen: Task) -> str:
    match screen:
        case Form():
            parts = _form(screen)
        case Example():
            parts = _example(screen)
        case Exercise():
            parts = _exercise(screen)
    return "\n\n".join(filter(None, [f"# {screen.title}", *parts]))


def _form(form: Form) -> list[str]:
    cards = "\n".join(f"{card.tag}: {quoted(card.text)}" for card in form.cards)
    if not form.questions:
        return [form.notice, form.text, cards]
    questions = (_question(number, each) for number, each in enumerate(form.questions, 1))
    lines = "\n".join(f"{number}: your answer" for number in range(1, len(form.questions) + 1))
    how = f"Reply with {counted(len(form.questions), 'line')} and nothing else:\n{lines}"
    return [form.notice, form.text, cards, *questions, how]


def _question(number: int, question: Question) -> str:
    """A question with a free answer was imported, so it is data. The others are the study's own."""
    label, how = question.label, "Choose one:"
    if question.kind == "many":
        how = f"Name each that applies, with commas between them, or write {NOTHING}:"
    elif question.kind != "one":
        label, how = quoted(label), f"Answer in a few words{', or write:' * bool(question.options)}"
    options = (f"- {o.label}" + (f" ({o.hint})" if o.hint else "") for o in question.options)
    return "\n".join([f"Question {number}: {label}", how, *options])


def _example(example: Example) -> list[str]:
    parts = _article(example.sentences, example.summary)
    if example.program:
        steps = (
            f"{node.name} = {node.module}({', '.join(node.inputs)}): {quoted(node.text or '')}"
            + (f" ({describe_flaw(node.flaw)})" if node.flaw else "")
            for node in program_graph(example.program, example.sentences)
            if node.module
        )
        parts.append("\n".join([f"The model's program: {format_program(example.program)}", *steps]))
    return parts


def _exercise(exercise: Exercise) -> list[str]:
    builder = exercise.builder
    task = (
        "In place of pressing buttons, write the steps as a program of exactly "
        f"{counted(len(builder.targets), 'tree')}. {describe_notation(builder.arities)}"
    )
    return [*_article(builder.sentences, builder.targets), exercise.guidance, task]


def _article(sentences: Sequence[str], summary: Sequence[str | None]) -> list[str]:
    lines = "\n".join(f"S{number} {quoted(text or '')}" for number, text in enumerate(summary, 1))
    return [f"Article:\n{numbered(sentences)}", f"Summary:\n{lines}"]
