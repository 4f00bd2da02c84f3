"""Reads a model's reply as the actions that a browser would send. It never guesses at one."""

import re
import secrets

from engine.errors import SumprogError
from engine.modules.quoting import unquoted
from engine.summarizers.llm import program_in
from engine.wording import counted
from study.builder.draft import ANYWAY, Draft
from study.builder.rebuilding import actions_for
from study.core.screens import Exercise, Form, Question
from study.service.models.screen_text import NOTHING
from study.service.replies import Sent

_NUMBERED = re.compile(
    r"^[ \t*#`-]*(?:question|answer|q|a)? ?(\d{1,2})[*` ]*[:.)](?!\d)", re.I | re.M
)
_LABEL = re.compile(r"^(?:your )?answer[*`]*:", re.I)
_REMARK = re.compile(r" [-–—] |[.:] ")
_MARKS = ' \t*`-"“”.'


def actions_in(reply: str, screen: Form | Exercise) -> list[Sent]:
    if isinstance(screen, Form):
        return [{"screen": screen.key, "kind": "answer", "values": values_in(reply, screen)}]
    builder = screen.builder
    sizes = len(builder.sentences), len(builder.targets)
    program = program_in(reply, builder.arities, sizes[0])
    if len(program.trees) != sizes[1]:
        raise SumprogError(
            f"It has {counted(len(program.trees), 'tree')}, and the summary has "
            f"{counted(sizes[1], 'sentence')}."
        )
    actions = [*actions_for(program, Draft(*sizes, builder.arities)), ("submit", ANYWAY)]
    return [
        {"screen": screen.key, "id": secrets.token_hex(8), "revision": at}
        | {"kind": kind, "target": target}
        for at, (kind, target) in enumerate(actions)
    ]


def values_in(reply: str, form: Form) -> dict[str, str | list[str]]:
    """Answers go by their numbers or, with as many lines as questions, by their order."""
    _, *parts = _NUMBERED.split(reply)
    numbers = [int(number) for number in parts[::2]]
    given = dict(zip(numbers, parts[1::2], strict=True))
    if repeated := [number for number in given if numbers.count(number) > 1]:
        raise SumprogError(f"Question {repeated[0]} has more than one answer.")
    lines = [line for line in reply.splitlines() if line.strip()]
    if not given and len(lines) == len(form.questions):
        given = dict(enumerate(lines, 1))
    values = {}
    for number, question in enumerate(form.questions, 1):
        try:
            values[question.name] = _value(question, _answer_lines(given.get(number, ""), question))
        except SumprogError as error:
            raise SumprogError(f"Question {number} {error}.") from None
    form.cleaned(values, whole=True)
    return values


def _answer_lines(text: str, question: Question) -> list[str]:
    """Leave out a repeat of the question, and any paragraph after the first."""
    text = re.sub(rf'^\W*{re.escape(question.label)}["*]*', "", text).strip(" \n*")
    lines = (_LABEL.sub("", line.strip(" *")) for line in text.split("\n\n")[0].splitlines())
    return [line.strip() for line in lines if line.strip(_MARKS)]


def _value(question: Question, lines: list[str]) -> str | list[str]:
    if not lines:
        raise SumprogError("has no answer")
    options = {_plain(option.label): option.value for option in question.options}
    if question.kind not in ("one", "many"):
        return options.get(_plain(lines[0])) or unquoted(" ".join(lines))
    is_list = all(line.startswith("- ") for line in lines)
    named = [
        _plain(part)
        for line in (lines if is_list else lines[:1])
        for chosen in [line if _plain(line) in options else _REMARK.split(_without_hints(line))[0]]
        for part in (re.split(r",? and |[,;]", chosen) if question.kind == "many" else [chosen])
    ]
    if question.kind == "many" and named == [NOTHING]:
        return []
    if not set(named) <= options.keys() or (question.kind == "one" and named[1:]):
        labels = "; ".join(option.label.rstrip(".") for option in question.options)
        raise SumprogError(f"takes {'any' if question.kind == 'many' else 'one'} of: {labels}")
    return options[named[0]] if question.kind == "one" else [options[name] for name in named]


def _without_hints(line: str) -> str:
    return re.sub(r" \([^()]*\)", "", line).removeprefix("- ")


def _plain(text: str) -> str:
    return text.strip(_MARKS).casefold()
