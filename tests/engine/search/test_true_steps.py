"""A search keeps false and broken steps out, and explains only what has a source."""

import pytest

from engine import (
    Document,
    Executor,
    Leaf,
    NoSource,
    draw,
    execute,
    format_program,
    search,
    search_settings,
)
from engine.evidence.judges import load_judge
from engine.program.tree import leaves
from engine.search.frontier import Frontier
from engine.search.readability import reads_whole
from engine.search.sp_search import checked_search
from engine.search.step_check import StepCheck
from tests.helpers import ARTICLE, FakeModule, fake_modules

STORM = "As the storm grew worse, the ferry turned back to the harbour at Ayr."
REPAIRS = "Repairs to the old ferry will cost more than the council had feared."


@pytest.mark.parametrize(
    ("inputs", "output"),
    [
        ([STORM], "As the storm grew worse."),
        ([STORM], "The ferry turned back to the."),
        ([STORM], "The ferry turned back, police say."),
        ([REPAIRS], "Repairs to the old ferry."),
        ([REPAIRS], "Repairs will cost more."),
        ([STORM, REPAIRS], "The ferry turned back, and repairs to the old."),
        ([STORM, REPAIRS], "The ferry turned back, and the ferry turned back to the harbour."),
        (
            ["Hale was fined for claiming he could not walk unaided."],
            "Hale could not walk unaided.",
        ),
        (["Hale told the court that he would appeal."], "Hale told he would appeal."),
        (
            ["Hale asked them whether the ferry, a wreck, was safe."],
            "Hale asked whether the ferry.",
        ),
        (["They sing at dawn, have bright wings, and eat flies."], "They sing, have bright wings."),
        (
            ["Parents cannot afford to keep their children in cities."],
            "Parents cannot afford to keep in cities.",
        ),
        (["Talks between Hale and the union have ended."], "Talks between Hale have ended."),
        (['"We will rebuild," Hale said.'], '"We will rebuild,".'),
        ([STORM], "…"),
    ],
)
def test_a_broken_step_does_not_read_whole(inputs, output):
    assert not reads_whole(tuple(inputs), output)


@pytest.mark.parametrize(
    ("inputs", "output"),
    [
        ([STORM], "The ferry turned back to the harbour."),
        ([STORM], "Ferry turns back as the storm grows worse."),
        ([REPAIRS], "Repairs will cost more than the council had feared."),
        ([STORM, REPAIRS], "The ferry turned back, and repairs will cost more than feared."),
        (["Hale told the court that he would appeal."], "Hale says he would appeal."),
        ([ARTICLE.sentences[0]], "The Tolby bridge closed on Monday morning."),
    ],
)
def test_a_sound_step_reads_whole(inputs, output):
    assert reads_whole(tuple(inputs), output)


@pytest.mark.parametrize(
    ("given", "wrong", "right"),
    [
        ("The talks will take an extra day.", "Talks will take an day.", "Talks will take a day."),
        ("Police exhumed the body on Monday.", "Exhumed the body.", "Police exhumed the body."),
        ("Hale, the first to win four cups, has retired.", "Hale, the first to win four cups.", ""),
        ('"We will rebuild," the mayor said.', "The mayor said.", '"We will rebuild," he said.'),
        ("The mayor told CNN that the story was false.", "The mayor told CNN.", ""),
        ("Two coaches have been placed in charge.", "Two coaches have been placed.", ""),
        ("Hale was taken to a clinic with burns.", "Hale was taken with burns.", "Hale had burns."),
        ("He won in 54 minutes and 14 seconds.", "He won in 14 seconds.", "He won in 54 minutes."),
        ("Hale said Bent his exile was not personal.", "Hale said Bent was not personal.", ""),
        ("Men came, a fight began and a shot was fired.", "Men came, a fight began.", "Men came."),
        ("Hale was not with Bree as she won the cup.", "Hale won the cup.", "Bree won the cup."),
        ("The ferry will sail if the storm has passed.", "The ferry will sail.", ""),
        ("If the storm ends, the ferry will sail.", "The ferry will sail.", ""),
        ("Her essay has earned a potential prize.", "Her essay has earned a prize.", ""),
        ("Fans can buy up to four tickets.", "Fans can buy four tickets.", "Fans can buy tickets."),
        ("None of the other planes had a plan.", "None of the planes had a plan.", ""),
        ("Norway's fleet is on alert.", "Norway is on alert.", "The fleet is on alert."),
        ("The visit of Hale comes on Monday.", "Hale comes on Monday.", "The visit comes Monday."),
        ("Hale leads with 900 votes.", "Hale leads by 900 votes.", "Hale has 900 votes."),
        (
            "The whale returned to the stage, and its trainer died in 2010.",
            "The whale returned in 2010.",
            "Its trainer died in 2010.",
        ),
    ],
)
def test_a_change_that_keeps_the_words_and_loses_the_sense_is_refused(given, wrong, right):
    assert not reads_whole((given,), wrong)
    assert reads_whole((given,), right or given)


def test_a_tree_rests_on_the_likeliest_source_unless_another_is_much_closer():
    target = "The ferry turned back to Ayr."
    document = ("The ferry turned back to Ayr at noon.", "The ferry turned back to Ayr today.")

    def root(**changes):
        settings, check = search_settings(**changes), StepCheck([], list)
        frontier = Frontier(target, document, {0: 0.9, 1: 0.5}, settings, check)
        return frontier.ranked_roots()[0].tree

    assert (root(), root(doubt_cost=5.0)) == (Leaf(0), Leaf(1))


def test_a_false_step_gives_way_to_the_next_candidate_however_well_it_scores():
    false, true = "Ayr took their fifth cup.", "Bree took their fifth cup."
    document = Document("x", ("Ayr lost to Bree, who took their fifth cup.",), (false,))
    executor = Executor([FakeModule("paraphrase", 1, lambda _: [false, true])])
    for modules, expected in [([], false), (["paraphrase"], true)]:
        check = StepCheck(modules, load_judge(device="cpu"))
        [[program]] = checked_search([document], executor, search_settings(), check)
        assert program.summary(document.sentences) == (expected,)


def test_nothing_is_built_on_a_false_step():
    sentence = "The old ferry turned back to the harbour on Monday."
    shorter = FakeModule("compression", 1, lambda _: ["The ferry turned back."])
    reworded = FakeModule("paraphrase", 1, lambda text: [text])
    document = Document("x", (sentence,), ("The ferry turned back early.",))
    check = StepCheck(["compression"], lambda pairs: [0.0] * len(pairs))
    [[program]] = checked_search(
        [document], Executor([shorter, reworded]), search_settings(), check
    )
    assert program.trees == (Leaf(0),)
    assert reworded.batches == [[(sentence,)]]


@pytest.mark.parametrize("preset", ["best", "balanced", "fast"])
def test_a_preamble_and_an_invention_get_no_tree_and_a_copy_gets_its_original(preset):
    summary = ("Here's a concise summary:", ARTICLE.sentences[1], "Aliens landed in the desert.")
    document, executor = Document("x", ARTICLE.sentences, summary), Executor(fake_modules())
    [[program]] = search([document], executor, search_settings(preset))
    assert program.trees == (NoSource(), Leaf(1), NoSource())
    assert format_program(program) == "[] [<D2>] []"
    assert program.summary(document.sentences) == ("", summary[1], "")
    assert execute([(program, document.sentences)], executor) == [program]
    assert draw(program, document.sentences, "dot").count(b"no source") == 2


def test_a_second_source_that_brings_words_is_fused_though_rouge_would_not_pay():
    target = "The Tolby bridge closed to all traffic on Monday over deep cracks in its supports."
    sentences = ("The Tolby bridge closed to all traffic on Monday.", ARTICLE.sentences[1])
    fused = (
        "The Tolby bridge closed to all traffic on Monday, as its supports had big, deep cracks."
    )
    modules = [FakeModule("fusion", 2, lambda *_: [fused])]
    for changes, expected in [({}, [0, 1]), ({"fusion_reward": 0.0}, [0])]:
        settings = search_settings(**changes)
        [[program]] = search([Document("x", sentences, (target,))], modules, settings)
        assert leaves(program.trees[0]) == expected
