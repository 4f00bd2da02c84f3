"""What our presets add to the paper's search."""

from typing import get_args

import pytest

from engine import Document, Executor, load_module_set, search, search_settings
from engine.program.tree import Leaf, leaves
from engine.search.scoring import best_possible, closeness
from engine.search.settings import PRESET_MODULES, Metric
from engine.training.prompts import GUARDS_BY_MODULE
from tests.helpers import ARTICLE, FakeModule, fake_modules

OURS = ["best", "balanced", "fast"]


def found(document, modules, preset, **changes):
    return search([document], Executor(modules), search_settings(preset, **changes))[0][0]


def test_the_paper_preset_has_the_papers_settings():
    paper = search_settings("paper")
    assert (paper.top_k, paper.queue_size, paper.max_height, paper.candidates) == (4, 20, 2, 5)
    assert (paper.metric, paper.leaf_metric, paper.min_gain) == ("rougeL", "rouge1", 0)


@pytest.mark.parametrize("preset", OURS)
def test_ours_keep_every_guard_and_a_height_of_two(preset):
    assert search_settings(preset).max_height <= 2
    for name, spec in load_module_set(PRESET_MODULES[preset]).modules.items():
        assert set(spec.guards) >= {*GUARDS_BY_MODULE[name], "invents-nothing"}


@pytest.mark.parametrize("preset", OURS)
def test_each_summary_sentence_gets_its_own_leaves(preset):
    program = found(ARTICLE, fake_modules(), preset, top_k=1)
    assert [leaves(tree) for tree in program.trees] == [[0], [3]]


@pytest.mark.parametrize("preset", OURS)
def test_a_step_that_adds_almost_nothing_is_dropped(preset):
    target = " ".join(f"w{n}" for n in range(80))
    document = Document("x", (f"{target} and so",), (target,))
    trim = FakeModule("compression", 1, lambda text: [text.removesuffix(" so")])
    assert found(document, [trim], preset).trees == (Leaf(0),)
    assert found(document, [trim], "paper").steps()


@pytest.mark.parametrize("preset", OURS)
def test_a_fusion_whose_second_input_has_none_of_the_target_is_never_run(preset):
    sentences = ("Repairs will take six long months.", "Shops fear losses.")
    fusion = FakeModule("fusion", 2, lambda first, second: [first])
    found(Document("x", sentences, ("Repairs will take six months.",)), [fusion], preset)
    assert fusion.batches == []


@pytest.mark.parametrize("preset", OURS)
def test_only_on_request_does_another_sentence_change_a_tree(preset):
    document = Document("x", ("a b c d e f", "g h x y"), ("a b c", "d e f g h"))
    assert found(document, [], preset, leaves_for="sentence").trees == (Leaf(0), Leaf(0))
    whole = found(document, [], preset, leaves_for="sentence", roots_for="summary")
    assert whole.trees == (Leaf(0), Leaf(1))
    assert search_settings(preset).roots_for == "sentence"


@pytest.mark.parametrize("metric", get_args(Metric))
def test_the_bound_is_the_score_of_a_perfect_deletion_whatever_the_metric(metric):
    target = "a b c x e f"
    assert best_possible(metric, ["q a b c r", "e f s"], target) == pytest.approx(
        closeness(metric, "a b c e f", target)
    )


@pytest.mark.parametrize(
    ("second", "fused_by"),
    [("x h", []), ("x h i", ["best"]), ("x h i j", ["best", "balanced"]), ("x h i j k l m", OURS)],
)
def test_a_quicker_preset_asks_more_of_a_fusions_second_input(second, fused_by):
    def spelt(letters):
        return " ".join(f"{letter}word" for letter in letters.split())

    sentences = (spelt("a b c d e f g"), spelt(second))
    document = Document("x", sentences, (spelt("a b c d e f g h i j k l m"),))
    for preset in OURS:
        fusion = FakeModule("fusion", 2, lambda *inputs: [" ".join(inputs)])
        found(document, [fusion], preset, leaves_for="sentence", fusion_reward=0.0)
        assert bool(fusion.batches) == (preset in fused_by)
