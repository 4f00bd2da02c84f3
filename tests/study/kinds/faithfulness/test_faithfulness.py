from collections import Counter

import pytest

import study
from engine import Leaf, Program, Step, SumprogError
from study.core.reporting.formats import as_text
from study.kinds.faithfulness.adjudication import adjudicate, disputes
from study.service.lifecycle import plan_study
from study.service.study_report import build_report
from tests.study.runs.made_up import add_run
from tests.study.small_studies import SHORT, document, exported, output_of, rating, rating_study
from tests.study.taking_part import join, take_part


def rate(workspace, non_factual):
    """Mark each step with its own operation, and these outputs as non-factual."""

    def answer(screen):
        own = "fusion" if len(screen.cards) == 3 else "compression"
        return rating(own, facts="non_factual" if output_of(screen) in non_factual else "factual")

    return take_part(workspace, join(workspace, "s"), answer)


@pytest.fixture
def rated(workspace):
    """Of eight steps, both raters call one non-factual, and the first alone two more."""
    rating_study(workspace, 4)
    rate(workspace, {"joined 0", "joined 1", "joined 2"})
    rate(workspace, {"joined 0"})
    return workspace


def test_the_report_matches_values_worked_out_by_hand(rated):
    found = study.study_report(rated, "s")["producers"]["s-run"]
    cell = found["modules"]["fusion"]["non_factual"]
    assert (cell["marked"], cell["ratings"], cell["share"]["mean"]) == (4, 8, 0.5)
    assert cell["spread"] == pytest.approx(0.5 / 2**0.5)
    assert "fusion" not in found["modules"]["compression"]
    assert found["overall"]["intended_operation"]["mean"] == 1
    agreed = found["agreement"]["non_factual"]
    chance = 3 / 8 * 1 / 8 + 5 / 8 * 7 / 8
    assert agreed["raw"] == 0.75
    assert agreed["pairs"][0]["kappa"] == pytest.approx((0.75 - chance) / (1 - chance))
    assert agreed["alpha"] == pytest.approx(1 - 15 * 2 / (4 * 12))


def test_a_share_of_none_still_has_an_interval(rated):
    cells = study.study_report(rated, "s")["producers"]["s-run"]["modules"]["compression"]
    none = cells["non_factual"]["share"]
    assert (none["low"], none["high"]) == pytest.approx((0, 1.96**2 / (4 + 1.96**2)), abs=1e-3)


def test_a_ruling_settles_a_step_and_changes_no_rating(rated):
    def ratings():
        return [(row["participant"], row["step"], row["non_factual"]) for row in exported(rated)]

    before, agreed = ratings(), study.study_report(rated, "s")["producers"]["s-run"]["agreement"]
    first, second = sorted(disputes(rated, "s"), key=lambda step: step.output)
    assert (first.output, second.output) == ("joined 1", "joined 2")
    with pytest.raises(SumprogError, match="Decide on “Non-factual”"):
        adjudicate(rated, "s", first.item_id, {})
    adjudicate(rated, "s", first.item_id, {"non_factual": False})
    adjudicate(rated, "s", first.item_id, {"non_factual": True}, "on second thoughts")
    report = study.study_report(rated, "s")
    cell = report["producers"]["s-run"]["modules"]["fusion"]["non_factual"]
    assert (report["unsettled"], cell["settled_marked"], cell["settled_steps"]) == (1, 2, 3)
    assert (ratings(), report["producers"]["s-run"]["agreement"]) == (before, agreed)


def test_raters_with_no_step_in_common_have_no_overlap(workspace):
    rating_study(workspace, people_per_item=1, items_per_person=2)
    rate(workspace, ())
    rate(workspace, ())
    rows = build_report(workspace, "s").sections[4].table.rows
    assert rows == [["P1 and P2", "0", *["no overlap"] * 4]]


def test_raters_who_all_give_one_label_are_undefined_beside_their_raw_agreement(rated):
    text = " ".join(as_text(build_report(rated, "s")).split())
    assert "Paraphrase 8 1.00 undefined" in text
    assert "undefined (1.00)" in text


def test_a_rater_is_offered_fusion_only_with_two_inputs(workspace):
    rating_study(workspace, 1)
    offered = {
        output_of(screen): [option.value for option in screen.questions[0].options]
        for screen in rate(workspace, ())[2:-2]
    }
    assert offered == {
        "short 0": ["compression", "paraphrase"],
        "joined 0": ["compression", "paraphrase", "fusion"],
    }


def test_each_run_is_reported_apart_and_its_module_is_not_on_the_screen(workspace):
    for run, module in [("ours", "compression"), ("theirs", "deletion")]:
        add_run(workspace, run, {document(0): Program((Step(module, (Leaf(0),), "short"),))})
    protocol = {"name": "s", "kind": "faithfulness", "runs": ["ours", "theirs"], "programs": 1}
    study.create_study(workspace, protocol | SHORT)
    first, second = rate(workspace, ())[2:-2]
    assert (first.cards, first.questions) == (second.cards, second.questions)
    found = study.study_report(workspace, "s")["producers"]
    assert {run: list(figures["modules"]) for run, figures in found.items()} == {
        "ours": ["compression"],
        "theirs": ["deletion"],
    }


def test_sampling_by_module_takes_as_many_of_each(workspace):
    protocol = rating_study(workspace, 5, sample="module", steps_per_module=3)
    modules = Counter(item.content["module"] for item in plan_study(workspace, protocol).items)
    assert modules == {"compression": 3, "fusion": 3}
