import json

import pytest
from rouge_score.rouge_scorer import RougeScorer

import study
from engine import SumprogError, parse_program
from study.participants import list_participants, participant_with
from study.simulation.tasks import Example, Exercise, current_screen, finish_reading
from study.workspace.browsing import read_run
from study.workspace.worker import Worker
from tests.helpers import act, actions_for, sumprog

PROTOCOL = {"name": "s", "run": "demo-top-1", "training_documents": 2, "test_documents": 2}


def take_part(workspace, number, answer):
    """Walk a participant's whole path. `answer(phase, model)` gives each program."""
    models = {one.document.sentences: one for one in read_run(workspace, "demo-top-1")}
    person = participant_with(workspace, list_participants(workspace, "s")[number].token)
    seen = []
    while screen := current_screen(workspace, person):
        seen.append(screen)
        if isinstance(screen, Exercise):
            program = answer(screen.position.phase, models[screen.bench.sentences])
            assert act(screen.bench, *actions_for(program), "submit").draft.submitted
        else:
            finish_reading(workspace, screen)
    return seen


def copies_first_sentence(model):
    return parse_program("[<D1>]" * len(model.summary))


def test_the_path_repeats_the_test_documents_around_other_training_documents(demo):
    study.create_study(demo, PROTOCOL)
    seen = take_part(demo, 0, lambda _, model: model.program)
    assert [f"{s.position.phase} {s.position.number}" for s in seen] == [
        f"{phase} {number}" for phase in ("before", "training", "after") for number in range(3)
    ]
    tested = [s.bench.sentences for s in seen if isinstance(s, Exercise)]
    assert tested[:2] == tested[2:]
    assert not set(tested) & {s.sentences for s in seen if isinstance(s, Example)}


def test_module_outputs_are_hidden_unless_the_protocol_shows_them(demo):
    for name, shown in (("hidden", {}), ("shown", {"show_outputs": True})):
        study.create_study(demo, PROTOCOL | {"name": name} | shown)
        person = participant_with(demo, list_participants(demo, name)[0].token)
        finish_reading(demo, current_screen(demo, person))
        bench = current_screen(demo, person).bench
        [model] = [
            o for o in read_run(demo, "demo-top-1") if o.document.sentences == bench.sentences
        ]
        draft = act(bench, *actions_for(model.program)).draft
        assert any(bench.outputs(draft).steps) == bool(shown)


def test_the_report_matches_values_worked_out_apart_and_is_the_same_in_another_process(demo):
    study.create_study(demo, PROTOCOL)
    take_part(demo, 0, lambda phase, m: m.program if phase == "after" else copies_first_sentence(m))
    seen = take_part(demo, 1, lambda _, model: model.program)
    scorer = RougeScorer(["rouge2"], use_stemmer=True)
    copied = [
        100
        * scorer.score(" ".join(b.targets), " ".join([b.sentences[0]] * len(b.targets)))[
            "rouge2"
        ].fmeasure
        for b in (seen[1].bench, seen[2].bench)
    ]
    report = study.study_report(demo, "s")
    change = report["metrics"]["rouge2"]
    assert (report["answers"], report["pending"], report["pairs"]) == (8, 0, 4)
    assert change["before"] == pytest.approx((sum(copied) + 200) / 4)
    assert change["after"] == 100
    assert change["gain"]["mean"] == pytest.approx(100 - change["before"])
    assert (change["improved"], change["tied"], change["worse"]) == (0.5, 0.5, 0)
    assert json.loads(sumprog("study", "report", "s", "--json").stdout) == report


def test_an_answer_is_pending_until_the_worker_executes_it(demo):
    study.create_study(demo, PROTOCOL | {"test_documents": 1})
    assert study.study_report(demo, "s")["metrics"] == {}
    take_part(demo, 0, lambda _, m: parse_program("[fusion(<D12>, <D11>)]" * len(m.summary)))
    report = study.study_report(demo, "s")
    assert (report["answers"], report["pending"], report["pairs"]) == (2, 2, 0)
    assert [row["rouge2"] for row in study.export_study(demo, "s")] == [None, None]
    assert Worker(demo).do_next_job()
    report = study.study_report(demo, "s")
    assert (report["pending"], report["pairs"]) == (0, 1)
    assert report["metrics"]["rouge2"]["after"] < 100


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"run": "demo-search"}, "give another summary when they are executed"),
        ({"run": "gone"}, "no run named 'gone'"),
        ({"test_documents": 99}, "needs 101 documents"),
        ({"name": "demo-simulation"}, "already a study"),
        ({"test_docs": 1}, "test_docs"),
    ],
)
def test_a_study_that_cannot_work_is_refused_with_the_reason(demo, change, message):
    with pytest.raises(SumprogError, match=message):
        study.create_study(demo, PROTOCOL | change)


def test_a_link_cannot_be_made_from_the_database_alone(demo):
    study.create_study(demo, PROTOCOL)
    token = list_participants(demo, "s")[0].token
    for wrong in ("", token[:12], token[:-1] + "é"):
        with pytest.raises(SumprogError, match="not valid"):
            participant_with(demo, wrong)
    demo.side_file("secret").unlink()
    with pytest.raises(SumprogError, match="not valid"):
        participant_with(study.Workspace(), token)
