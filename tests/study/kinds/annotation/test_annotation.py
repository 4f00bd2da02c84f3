import random
from itertools import permutations
from statistics import fmean

import krippendorff
import pytest

import study
from engine import Candidate, Document, Leaf, Program, Step, SumprogError, format_program
from engine.metrics.structure import score_structure
from engine.modules.interface import Request
from engine.program.tree import NoSource
from study.builder.builder import UNWRITTEN
from study.core.reporting.formats import FORMATS
from study.demo.content import demo_modules
from study.kinds.annotation.agreement import tree_agreement
from study.kinds.annotation.gold import annotated_in, make_gold_run, rule
from study.runs import managing
from study.runs.browsing import read_run, run_info
from study.runs.exploring import inspect
from study.service import participants
from study.service.lifecycle import plan_study
from study.service.study_report import build_report
from tests.helpers import act
from tests.study.runs.made_up import add_run
from tests.study.small_studies import SHORT, annotation_study, document, executable_run, exported
from tests.study.taking_part import first_item, join, take_part, walk_away
from ui.web.components.program.markup import program_file

SHORTER = ["toggle D1", "module compression", "text I1 Shorter.", "use"]
FUSED = ["toggle D1", "toggle D2", "module fusion", "text I1 Joined.", "use"]


def annotate(workspace, *by_town):
    """Someone new does every document, with the actions for its town."""
    take_part(
        workspace,
        join(workspace, "s"),
        lambda screen: by_town[int(screen.builder.sentences[0].split()[1])],
    )


def test_a_later_step_runs_on_typed_text_and_submit_waits_for_every_step(workspace):
    annotation_study(workspace, 1)
    builder = first_item(workspace, join(workspace, "s")).builder
    built = ["toggle D1", "module compression", "text I1 Town 0\tshut  it.", "module paraphrase"]
    saved = act(builder, *built, "use", "submit")
    assert (saved.draft.submitted, saved.refusal) == (False, UNWRITTEN)
    assert builder.outputs(saved.draft).waiting

    wordings = Candidate("Town 0 shut it.", "differs"), Candidate("Town 0 closed it.")
    store = workspace.step_store(demo_modules().fingerprint)
    store.put({Request("paraphrase", ("Town 0 shut it.",)): wordings})
    assert act(builder, "submit").draft.submitted
    [row] = exported(workspace)
    assert (row["program"], row["sources"]) == ("[paraphrase(compression(<D1>))]", [[1]])
    assert [step["output"] for step in row["steps"]] == ["Town 0 shut it.", "Town 0 closed it."]
    assert store.get([Request("compression", (document(0).sentences[0],))]) == {}


def test_a_crowds_agreement_is_the_mean_over_every_pair(workspace):
    def tree(height):
        if not height or rng.random() < 0.3:
            return Leaf(rng.randrange(2))
        module, arity = rng.choice([("compression", 1), ("fusion", 2)])
        return Step(module, tuple(tree(height - 1) for _ in range(arity)))

    annotation_study(workspace, 1)
    [summary], rng = annotated_in(workspace, "s"), random.Random(0)
    for person in range(20):
        trees = (NoSource() if rng.random() < 0.2 else tree(3) for _ in range(2))
        summary.programs[f"P{person}"] = Program(tuple(trees))
    pairs = [score_structure(*pair) for pair in permutations(summary.programs.values(), 2)]
    for metric, found in tree_agreement([summary], seed=0).items():
        assert found.raw.mean == pytest.approx(fmean(pair[metric] for pair in pairs))


def test_agreement_is_what_a_hand_calculation_gives(workspace):
    annotation_study(workspace, 3)
    annotate(workspace, SHORTER, FUSED, ["unsourced"])
    annotate(workspace, SHORTER, SHORTER, ["toggle D2", "use"])
    report = study.study_report(workspace, "s")
    means = {name: found["raw"]["mean"] for name, found in report["agreement"].items()}
    assert means == pytest.approx(
        {"leaf_f1": (100 + 200 / 3 + 0) / 3, "module_match": 200 / 3, "exact_match": 100 / 3}
    )
    uses_sentence = [[1, 0, 1, 1, 0, 0], [1, 0, 1, 0, 0, 1]]
    uses_module = [[1, 0, 0, 0, 0, 1, 0, 0, 0], [1, 0, 0, 1, 0, 0, 0, 0, 0]]
    assert [found["alpha"] for found in report["agreement"].values()] == [
        pytest.approx(krippendorff.alpha(uses_sentence, level_of_measurement="nominal")),
        pytest.approx(krippendorff.alpha(uses_module, level_of_measurement="nominal")),
        "undefined",
    ]
    assert (report["gold"], report["unsettled"], report["no_source"]["trees"]) == (1, 2, 1)
    assert "They started from an empty builder" in report["methods"]
    for write in FORMATS.values():
        assert "33.3" in write(build_report(workspace, "s"))


def test_agreed_and_ruled_programs_become_a_run(workspace):
    annotation_study(workspace, 3)
    with pytest.raises(SumprogError, match="nothing to make a run of"):
        make_gold_run(workspace, "s", "early")
    annotate(workspace, SHORTER, FUSED, FUSED)
    reworded = [*SHORTER[:2], "text I1 Other words.", "use"]
    annotate(workspace, reworded, ["unsourced"], SHORTER)
    agreed, disputed, _ = annotated_in(workspace, "s")
    with pytest.raises(SumprogError, match="do not differ"):
        rule(workspace, "s", agreed.item_id, {0: "P2"})
    with pytest.raises(SumprogError, match="Choose a tree for S1"):
        rule(workspace, "s", disputed.item_id, {})
    rule(workspace, "s", disputed.item_id, {0: "P2"}, "not in the article")

    assert tuple(make_gold_run(workspace, "s", "gold")) == (2, 0, 1, 0)
    made = [(format_program(o.program), o.summary, o.target) for o in read_run(workspace, "gold")]
    assert made == [
        ("[compression(<D1>)]", ("Shorter.",), document(0).reference),
        ("[]", ("",), document(1).reference),
    ]
    participants.exclude(workspace, "s", "P2", "careless")
    assert format_program(annotated_in(workspace, "s")[1].gold) == "[]"


def test_people_start_from_a_search_of_another_systems_summaries(workspace):
    bare = Document("d0", document(0).sentences)
    add_run(workspace, "llm", {bare: ["The bridge is shut.", "Pigs fly."]})
    found = Program((Step("compression", (Leaf(0),), "Town 0 shut its bridge."), Leaf(1)))
    executable_run(workspace, "explained", {bare: found}, system="sp-search", target="llm")
    values = SHORT | {"name": "s", "kind": "annotation", "run": "llm", "people_per_item": 1}
    with pytest.raises(SumprogError, match="no program for any of these summaries"):
        plan_study(workspace, values | {"start_from": "llm"})
    study.create_study(workspace, values | {"start_from": "explained"})

    builder = first_item(workspace, join(workspace, "s")).builder
    assert builder.targets == ("The bridge is shut.", "Pigs fly.")
    assert act(builder, "sentence 2", "unsourced", "submit").draft.submitted
    report = study.study_report(workspace, "s")
    assert report["kept_from_start"]["exact_match"] == 50
    assert "started from the programs of 'explained'" in " ".join(report["warnings"])
    assert "started from the programs of the run “explained”" in report["methods"]
    with pytest.raises(SumprogError, match="while a study uses it"):
        managing.delete(workspace, "run", "explained")

    make_gold_run(workspace, "s", "gold")
    [gold] = read_run(workspace, "gold")
    assert (gold.summary, gold.target) == (("Town 0 shut its bridge.", ""), builder.targets)
    [row] = study.export_run(workspace, "gold")
    assert (row["reconstruction_of"], row["sources"]) == ("llm", [[1], []])
    page = program_file(run_info(workspace, "gold"), inspect(workspace, "gold", "d0"), "html")
    assert b"annotators built this program for a summary by llm" in page
    assert study.evaluate(workspace, "explained", gold="gold")["leaf_f1"] == 50


def test_a_study_of_references_keeps_its_corpus_and_needs_one_subject(workspace):
    values = annotation_study(workspace, 1)
    with pytest.raises(SumprogError, match="while a study uses it: s"):
        managing.delete(workspace, "corpus", "corpus")
    with pytest.raises(SumprogError, match="either a run"):
        plan_study(workspace, values | {"run": "plain"})
    with pytest.raises(SumprogError, match="has no summary of d7"):
        plan_study(workspace, values | {"documents": ["d7"]})


def test_someone_who_is_building_keeps_their_item(workspace):
    annotation_study(workspace, 1, people_per_item=1)
    builder = first_item(workspace, person := join(workspace, "s")).builder
    walk_away(workspace, person)
    act(builder, "toggle D1")
    assert first_item(workspace, join(workspace, "s")).title == "This study is full"
