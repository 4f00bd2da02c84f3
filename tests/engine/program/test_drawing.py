from xml.etree import ElementTree

import pytest

from engine import Leaf, Program, Step, draw, parse_program

SVG = "{http://www.w3.org/2000/svg}"


def node_texts(svg):
    groups = ElementTree.fromstring(svg).iter(f"{SVG}g")
    return {
        group.get("id"): [text.text for text in group.iter(f"{SVG}text")]
        for group in groups
        if group.get("class").startswith("node")
    }


def test_a_shared_leaf_is_drawn_once():
    program = parse_program("[fusion(compression(<D1>), <D2>)] [<D1>]")
    assert set(node_texts(draw(program, ["One.", "Two."]))) == {"D1", "D2", "I1", "S1'", "S2'"}


@pytest.mark.parametrize("text", ["<S1> <S2>", "3:30", '"x"\\', "AT&T &amp;", r"\N \G \l", "東京"])
def test_awkward_and_equal_texts_are_drawn_whole_as_separate_nodes(text):
    program = Program((Step("fusion", (Leaf(0), Leaf(1)), text),))
    drawn = node_texts(draw(program, [text, text]))
    assert drawn == {name: [name, text] for name in ("D1", "D2", "S1'")}


@pytest.mark.parametrize(("file_format", "start"), [("pdf", b"%PDF"), ("png", b"\x89PNG")])
def test_other_formats(file_format, start):
    assert draw(parse_program("[<D1>]"), ["One.\x00"], file_format).startswith(start)
