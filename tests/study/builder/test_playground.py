from dataclasses import replace

import pytest

from engine import Executor, SumprogError
from engine.modules.execution import execute
from engine.program.notation import parse_program
from study.builder.playground import open_copy, open_pasted_text, recent_work, save_pasted_text
from study.jobs.worker import Worker
from tests.helpers import ARTICLE, act, fake_modules


def executed(text):
    return execute([(parse_program(text), ARTICLE.sentences)], Executor(fake_modules()))[0]


def test_a_copy_opens_with_its_program_built_and_can_be_taken_apart(workspace):
    program = executed("[fusion(<D4>, compression(<D1>))] [<D2>] [fusion(paraphrase(<D3>), <D3>)]")
    pasted = open_pasted_text(workspace, open_copy(workspace, ARTICLE, program, None)["sketch"])
    assert pasted.builder.record().draft.program() == program.without_text()
    assert pasted.builder.targets == (*ARTICLE.reference, None)
    assert len(act(pasted.builder, "undo").draft.program().trees) == 2


@pytest.mark.parametrize("explained", [(), ("One.",), ("One.", "Two.", "Three.")])
def test_a_copy_has_the_same_words_and_the_summary_that_was_given(workspace, explained):
    program = executed("[paraphrase(compression(<D1>))] [<D2>]")
    query = open_copy(workspace, ARTICLE, program, None, explained)
    pasted = open_pasted_text(workspace, query["sketch"])
    assert pasted.document.reference == (explained or ARTICLE.reference)
    assert pasted.builder.outputs(pasted.builder.record().draft).program == program


def test_a_second_click_opens_the_same_copy_until_it_is_changed(workspace):
    def copy(text="[compression(<D1>)]"):
        return open_copy(workspace, ARTICLE, executed(text), None)["sketch"]

    first = copy()
    assert copy() == first != copy("[<D1>]")
    act(open_pasted_text(workspace, first).builder, "undo")
    assert copy() != first


def test_an_unchanged_text_keeps_its_work_and_a_changed_one_leaves_it_listed(workspace):
    first = save_pasted_text(workspace, "One cat sat. It left.", "")
    act(open_pasted_text(workspace, first).builder, "toggle D1", "use")
    assert save_pasted_text(workspace, "One cat sat.  It left. ", "") == first
    second = save_pasted_text(workspace, "Two cats sat.", "", edited=first)

    unsplit = replace(ARTICLE, sentences=("Given. As one.",))
    copy = open_copy(workspace, unsplit, parse_program("[<D1>]"), None)["sketch"]
    assert save_pasted_text(workspace, *open_pasted_text(workspace, copy).as_typed, copy) == copy
    act(open_pasted_text(workspace, first).builder, "undo")
    assert [(work.key, work.is_copy, work.is_built) for work in recent_work(workspace)] == [
        (first, False, True),
        (copy, True, False),
        (second, False, False),
    ]


def test_a_copy_keeps_a_sentence_with_no_source_until_the_mark_is_removed(workspace):
    program = executed("[] [<D4>]")
    query = open_copy(workspace, ARTICLE, program, None, ARTICLE.reference)
    builder = open_pasted_text(workspace, query["sketch"]).builder
    assert builder.targets == ARTICLE.reference
    assert builder.record().draft.program() == program
    assert act(builder, "remove", "toggle D1", "use").draft.program() == executed("[<D1>] [<D4>]")


def test_a_copy_with_an_unknown_module_is_refused(workspace):
    program = executed("[compression(<D1>)]")
    other = replace(program, trees=(replace(program.trees[0], module="shout"),))
    with pytest.raises(SumprogError, match="no module 'shout'"):
        open_copy(workspace, ARTICLE, other, None)


def test_the_worker_generates_and_an_oracle_is_offered_only_with_a_summary(workspace):
    text, summary = " ".join(ARTICLE.sentences), " ".join(ARTICLE.reference)
    bare, full = (
        open_pasted_text(workspace, save_pasted_text(workspace, text, s)) for s in ("", summary)
    )
    assert "oracle-bow" in full.systems() and "oracle-bow" not in bare.systems()
    assert bare.generated("lead") is None
    assert Worker(workspace).do_next_job()
    assert bare.generated("lead").sentences == ARTICLE.sentences[:3]
