import pytest

from engine import Candidate, Document, Executor
from engine.metrics.rouge import tokens
from engine.modules.execution import execute
from engine.program.notation import format_program, parse_program
from engine.search.step_check import StepCheck
from engine.summarizers.choosing import likeliest_sentences
from engine.summarizers.forecast import Forecast
from engine.summarizers.interface import CUT, Summary, executed
from engine.summarizers.overlap import grams

SENTENCES = (
    "The old bridge in Tolby closed on Monday.",
    "The weather was mild all week.",
    "Repairs will take six months, at a guess.",
    "The old bridge in Tolby closed on Monday morning.",
)
CLOSED, REPAIRS = "The bridge closed on Monday.", "Repairs will take six months."


class Scripted:
    name, arity = "compression", 1

    def __init__(self, **candidates):
        self.candidates = {SENTENCES[int(key[1:]) - 1]: own for key, own in candidates.items()}

    def generate(self, batch):
        return [self.candidates[text] for (text,) in batch]


def expecting(*texts):
    wanted = [gram for text in texts for gram in grams(tokens(text))]
    return Forecast(dict.fromkeys(wanted, 0.5), 10)


def chosen(drafts, forecast, module, false=()):
    executor, document = Executor([module]), Document("x", SENTENCES)
    check = StepCheck(executor.modules, lambda pairs: [text not in false for _, text in pairs])
    drafts = tuple(map(parse_program, drafts))
    waiting = Summary((), drafts[0], (CUT,), drafts, forecast)
    [summary] = executed([document], [waiting], executor, check)
    assert [summary.program] == execute([(summary.program, SENTENCES)], executor)
    assert summary == Summary(summary.program.summary(SENTENCES), summary.program, (CUT,))
    return format_program(summary.program)


def test_a_sure_forecast_is_the_rouge_against_its_text():
    sure = Forecast(dict.fromkeys(["cat", "sat", ("cat", "sat")], 1.0), 2)
    whole, twice, padded = sure.rouge(["Cat sat.", "Dog."], [[0], [0, 0], [0, 1]])
    assert whole == twice == pytest.approx(200 * (0.2 * 2 + 0.8) / 4)
    assert padded == pytest.approx(200 * (0.2 * 2.01 + 0.8) / 5)


def test_the_likeliest_sentences_keep_the_documents_order():
    sentences = ["Rain.", "?!", *SENTENCES, "Snow fell."]
    forecast = expecting(CLOSED, REPAIRS, "Snow fell.")
    assert likeliest_sentences(sentences, range(7), forecast) == [2, 4, 5, 6]
    assert likeliest_sentences(sentences, [1], forecast) == [1]


def test_trees_come_from_any_draft_in_order_and_as_many_as_are_worth_it():
    module, drafts = Scripted(D1=[CLOSED], D3=[REPAIRS]), ["[compression(<D3>)] [<D2>]"]
    drafts.append("[<D2>] [compression(<D1>)]")
    both = chosen(drafts, expecting(CLOSED, REPAIRS), module)
    assert both == "[compression(<D1>)] [compression(<D3>)]"
    assert chosen(drafts, expecting(REPAIRS), module) == "[compression(<D3>)]"


def test_nothing_is_said_twice():
    forecast = expecting(SENTENCES[0], SENTENCES[3])._replace(words=500)
    assert chosen(["[<D1>] [<D4>]"], forecast, Scripted()) == "[<D4>]"


@pytest.mark.parametrize(
    ("top", "false"),
    [(CLOSED, [CLOSED]), ("The old bridge in.", []), (Candidate(CLOSED, "shorter"), [])],
    ids=["false", "broken", "fails a guard"],
)
def test_an_unsound_step_gives_way_to_its_sentence(top, false):
    forecast = expecting(CLOSED, "The old bridge in.")
    assert chosen(["[compression(<D1>)]"], forecast, Scripted(D1=[top]), false) == "[<D1>]"


def test_a_sound_step_is_taken_in_place_of_its_sentence():
    program = chosen(
        ["[<D1>]", "[compression(<D1>)]"], expecting(SENTENCES[0]), Scripted(D1=[CLOSED])
    )
    assert program == "[compression(<D1>)]"


@pytest.mark.parametrize(
    ("chance", "program"),
    [(0.05, "[compression(compression(<D1>))]"), (0.5, "[compression(<D1>)]")],
)
def test_a_further_step_is_kept_if_it_costs_little(chance, program):
    first, module = "The bridge in Tolby closed on Monday.", Scripted()
    module.candidates = {SENTENCES[0]: [first], first: [CLOSED]}
    forecast = Forecast(dict.fromkeys(grams(tokens(first)), chance), 30)
    assert chosen(["[compression(compression(<D1>))]"], forecast, module) == program


def test_what_all_of_a_modules_candidates_keep_counts_for_more():
    morning, drafts = (
        "The bridge closed on Monday morning.",
        ["[compression(<D1>)] [compression(<D4>)]"],
    )
    forecast = Forecast(dict.fromkeys(grams(tokens(morning)), 0.5), 5)
    forecast.chances.update({"morn": 0.27, ("monday", "morn"): 0.27})
    others = [CLOSED] * 9
    agreed = Scripted(D1=[CLOSED, *others], D4=[morning] * 10)
    doubted = Scripted(D1=[CLOSED, *others], D4=[morning, *others])
    assert chosen(drafts, forecast, agreed) == "[compression(<D4>)]"
    assert chosen(drafts, forecast, doubted) == "[compression(<D1>)]"
