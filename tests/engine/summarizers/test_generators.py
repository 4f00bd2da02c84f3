import pytest
import torch

from engine import Executor, Leaf
from engine.modules.backends.interface import Generation
from engine.modules.execution import execute
from engine.modules.interface import MemoryStepStore
from engine.program.notation import format_program, parse_program
from engine.program.tree import Program, height, leaves
from engine.summarizers.generator.network import GeneratorLayout, PointerGenerator
from engine.summarizers.generator.seq2seq import Seq2SeqGenerator
from engine.summarizers.interface import CUT, FALLBACK
from engine.summarizers.shipped import DEFAULT_VECTORS
from engine.training.rewards import Habit, measure_habits, worths
from study.demo.content import demo_articles
from tests.helpers import ARTICLE, fake_modules

ARITIES = {"compression": 1, "paraphrase": 1, "fusion": 2}


def untrained(arities, max_height=2):
    torch.manual_seed(0)
    limits = {"max_height": max_height, "max_trees": 3, "encoder_size": 4, "size": 8}
    layout = GeneratorLayout(
        kind="joint", arities=arities, shapes={}, vectors=DEFAULT_VECTORS, **limits
    )
    return PointerGenerator(layout).eval()


@pytest.mark.parametrize(
    ("arities", "max_height"),
    [(ARITIES, 2), ({"shout": 1}, 3), (ARITIES | {"merge": 2}, 1), ({}, 0)],
)
def test_even_an_untrained_generator_writes_only_well_formed_programs(arities, max_height):
    network = untrained(arities, max_height)
    eligible = [[0, 2, 3], list(range(12))]
    sources = [network.source(demo_articles()[0].sentences, indices) for indices in eligible]
    decoded = network.decode(sources, [True] * 60)
    programs = [network.grammar.program(tokens) for tokens in decoded.tokens]
    for at, (tokens, program) in enumerate(zip(decoded.tokens, programs, strict=True)):
        assert parse_program(format_program(program), arities) == program
        assert network.grammar.tokens(program) == tokens and 1 <= len(program.trees) <= 3
        assert {index for tree in program.trees for index in leaves(tree)} <= {*eligible[at // 60]}
    assert max(height(tree) for program in programs for tree in program.trees) == max_height
    assert {step.module for program in programs for step in program.steps()} == set(arities)
    alone = network.decode(sources[:1], [False] * 60, decoded.tokens[:60])
    assert torch.allclose(alone.log_probability, decoded.log_probability[:60], atol=1e-3)


def test_a_long_document_is_cut_but_an_extract_beyond_the_cut_is_still_read():
    network, sentences = untrained(ARITIES), [f"Fact {number}." for number in range(130)]
    assert network.write(sentences, range(130)).notes == (CUT,)
    late = network.write(sentences, [125])
    assert late.notes == () and set(leaves(late.program.trees[0])) == {125}


def test_drafts_begin_with_the_likeliest_and_are_the_same_each_time():
    network, sentences = untrained(ARITIES), ARTICLE.sentences
    drafts = network.drafts(sentences, [0, 2], 6)
    assert drafts[0] == network.write(sentences, [0, 2]).program and len(set(drafts)) > 2
    torch.manual_seed(1)
    assert network.drafts(sentences, [0, 2], 6) == drafts


class Scripted:
    def __init__(self, *texts):
        self.texts, self.prompts = texts, []

    max_positions = None

    def count_tokens(self, prompt):
        return len(prompt.split())

    def generate(self, prompts, decoding):
        self.prompts += prompts
        return [[Generation(text, True) for text in self.texts[: decoding.outputs]]]


BROKEN = ["[fusion(<D1>)]", "[compression(<D2>]", "[shout(<D2>)]", "[<D1>]", "Some prose."]


def test_an_outside_checkpoint_gives_its_first_well_formed_program():
    backend = Scripted(*BROKEN, "[ fusion ( <D2> <D4> ) ]", "[<D2>]")
    summary = Seq2SeqGenerator(backend, ARITIES).write(ARTICLE.sentences, [1, 3])
    assert (format_program(summary.program), summary.notes) == ("[fusion(<D2>, <D4>)]", ())
    assert backend.prompts == [f"<D2> {ARTICLE.sentences[1]} <D4> {ARTICLE.sentences[3]}"]


def test_ten_broken_programs_fall_back_to_the_extracts():
    generator = Seq2SeqGenerator(Scripted(*BROKEN * 2, "[<D2>]"), ARITIES)
    summary = generator.write(ARTICLE.sentences, [1, 3])
    assert (summary.program, summary.notes) == (Program((Leaf(1), Leaf(3))), (FALLBACK,))
    unseen = Seq2SeqGenerator(Scripted("[<D200>]"), ARITIES)
    assert unseen.write(ARTICLE.sentences * 50, range(200)).notes == (CUT, FALLBACK)


def test_a_stored_step_is_scored_by_its_text_and_another_by_its_modules_habit():
    executor = Executor(fake_modules())
    program = parse_program("[compression(<D4>)]")
    execute([(program, ARTICLE.sentences)], executor)
    habits = {"compression": Habit(0.5, 0.0, [[1.0], [1.0]], 0.25)}
    [stored] = worths([(ARTICLE, [program])], executor.store, habits)
    twice = parse_program("[<D4>] [<D4>] [<D1>]")
    guessed, repeated = worths([(ARTICLE, [program, twice])], MemoryStepStore(), habits)
    # The reference has 13 words. The step has 8, with 5 of them; its input has 15, with 6.
    assert stored == pytest.approx((200 * 5 / 21, 200 * 4 / 19, 0, 0, 0))
    assert guessed == pytest.approx((200 * 3 / 20.5, 200 * 2 / 18.5, 0.25, 0, 0))
    assert (repeated.repeats, repeated.reversals) == (1, 1)


def test_a_module_that_keeps_everything_is_measured_so():
    articles, program = demo_articles()[:8], parse_program("[fusion(<D1>, <D2>)]")
    run = execute([(program, article.sentences) for article in articles], Executor(fake_modules()))
    habit = measure_habits(zip(articles, (program.trees[0] for program in run), strict=True))[
        "fusion"
    ]
    assert habit.share_kept(40) == pytest.approx(1, abs=1e-3)
    assert habit.lifts[0] == pytest.approx([1, 1], abs=1e-3)
