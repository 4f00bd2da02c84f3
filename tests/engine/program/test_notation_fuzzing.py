import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import format_authors_program, format_program, parse_program
from engine.limits import MAX_PROGRAM_DEPTH, MAX_STEPS_PER_TREE
from engine.program.notation import NotationError
from engine.program.serial import steps_to_json, with_step_texts
from engine.program.tree import height, leaves
from tests.engine.program.test_notation import ARITIES, PIECES, TRICKY_TEXT, programs
from tests.helpers import ROOT

ODD_PIECES = [*PIECES, *ARITIES, "-->", "<D0>", "<S-1>", "<D٣>", "<I٣>", "\0", "\ud800", "9" * 5000]
JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from([*ARITIES, ""]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["module", "output", "flaw"]), inner)
    ),
    max_leaves=8,
)


@st.composite
def damaged_programs(draw):
    write = draw(st.sampled_from([format_program, format_authors_program]))
    text = write(draw(programs(st.none() | TRICKY_TEXT)))
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(text)))
        end = start + draw(st.integers(0, 8))
        pieces = st.sampled_from(["", text[start:end] * 2, *ODD_PIECES]) | st.text(max_size=2)
        text = text[:start] + draw(pieces) + text[end:]
    return text


@settings(max_examples=300)
@given(damaged_programs(), st.sampled_from([(), (ARITIES, 100)]))
def test_a_damaged_program_is_read_soundly_or_refused_with_a_place(text, checks):
    try:
        program = parse_program(text, *checks)
    except NotationError as error:
        assert 0 <= error.position <= len(text)
        return
    assert parse_program(format_authors_program(program), *checks) == program
    assert all(index >= 0 for tree in program.trees for index in leaves(tree))


@given(JSON)
def test_any_list_of_steps_fills_a_program_or_is_refused(steps):
    try:
        filled = with_step_texts(parse_program("[compression(<D1>)]"), steps)
    except ValueError as error:
        assert "'steps'" in str(error)
    else:
        assert steps_to_json(filled, ["a"])[0]["output"] == steps[0]["output"]


def test_a_program_at_the_limits_is_read_and_one_past_them_is_not():
    def chain(levels):
        return f"[{'compression(' * levels}<D1>{')' * levels}]"

    def wide(steps):
        return f"[join({'compression(<D1>) ' * (steps - 1)})]"

    assert height(parse_program(chain(MAX_PROGRAM_DEPTH)).trees[0]) == 20
    assert len(parse_program(wide(MAX_STEPS_PER_TREE) * 2).steps()) == 200
    for text, limit in [(chain(21), "20 levels"), (wide(101), "100 steps")]:
        with pytest.raises(NotationError, match=f"limit of {limit}"):
            parse_program(text)


CAPPED = """
import resource
from engine import SumprogError, parse_program
with open("/proc/self/statm") as sizes:
    cap = int(sizes.read().split()[0]) * resource.getpagesize() + 300 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
text = "[ a ( <S0> ) --> <I1> | <I1> --> "
for program in [
    "[" + "a(" * 400_000,
    "[a(" + "a(<D1>)" * 100_000,
    "[<D1>]" * 10_000_000,
    text + "] " * 450_000 + "x",
    text + " | <I" + "1" * 900_000,
]:
    try:
        parse_program(program)
    except SumprogError as error:
        print(str(error).partition(" at ")[0])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
def test_huge_programs_are_refused_under_a_cap_on_memory_and_time():
    printed = subprocess.check_output([sys.executable, "-c", CAPPED], cwd=ROOT, text=True)
    assert printed.splitlines() == [
        "The tree passes the limit of 20 levels",
        "The tree passes the limit of 100 steps",
        "The program passes the limit of 1,000,000 characters",
        "Expected ']'",
        "Expected ']'",
    ]
