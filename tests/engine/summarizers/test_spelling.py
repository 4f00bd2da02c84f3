import random
from functools import cache, partial

import pytest
from transformers import AutoTokenizer

from engine.errors import ModelError
from engine.program.notation import parse_program
from engine.program.tree import height, leaves, used_sentences
from engine.summarizers.generator.layout import ProgramLimits
from engine.summarizers.generator.spelling import Speller, spelt

ARITIES = {"compression": 1, "fusion": 2, "fusion_short": 2}
ELIGIBLE = [0, 9, 10, 100]
MODELS = ["facebook/bart-base", "google-t5/t5-small"]

tokenizer_of = cache(AutoTokenizer.from_pretrained)


def speller_for(model, arities=ARITIES, max_height=2, kind="joint"):
    tokenizer = tokenizer_of(model)
    limits = ProgramLimits(kind=kind, arities=arities, max_height=max_height, max_trees=3)
    tokenize = partial(tokenizer.encode, add_special_tokens=False)
    return Speller(limits, ELIGIBLE, tokenize, tokenizer.eos_token_id)


def test_a_program_is_spelt_with_a_space_before_each_symbol():
    program = parse_program("[fusion(compression(<D1>), <D3>)] [] [<D12>]")
    assert spelt(program) == " [ fusion ( compression ( <D1> ) <D3> ) ] [ <D12> ]"


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(("arities", "max_height"), [(ARITIES, 2), ({"shout": 1}, 3), ({}, 0)])
def test_any_allowed_tokens_make_a_program_and_are_those_it_is_taught_by(
    model, arities, max_height
):
    speller, tokenizer = speller_for(model, arities, max_height), tokenizer_of(model)
    rng, programs = random.Random(0), []
    for _ in range(60):
        written = []
        while written[-1:] != [tokenizer.eos_token_id]:
            written.append(rng.choice(speller.allowed(written)))
        programs.append(parse_program(speller.text(written), arities))
        assert tokenizer.encode(spelt(programs[-1]), add_special_tokens=False) == written[:-1]
        used = [index for tree in programs[-1].trees for index in leaves(tree)]
        assert len(used) == len(set(used))
        assert len(written) <= speller.most_tokens
    assert used_sentences(*programs) == ELIGIBLE
    assert {len(program.trees) for program in programs} == {1, 2, 3}
    assert max(height(tree) for program in programs for tree in program.trees) == max_height
    assert {step.module for program in programs for step in program.steps()} == set(arities)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(
    ("kind", "sentence", "chosen"),
    [("joint", 0.4, "compression ("), ("joint", 0.6, "<D1>"), ("extract-and-build", 0.4, "<D1>")],
)
def test_joint_writes_a_step_if_the_modules_together_are_likelier_than_a_sentence(
    model, kind, sentence, chosen
):
    speller = speller_for(model, {"compression": 1, "paraphrase": 1}, kind=kind)
    first = {symbol: tokens[0] for symbol, tokens in speller.tokens.items()}
    chances = {first["<D1>"]: sentence, first["compression ("]: 0.3, first["paraphrase ("]: 0.2}
    assert speller.likeliest(speller.tokens["["], chances.__getitem__) == first[chosen]


def test_a_tokenizer_that_confuses_two_symbols_is_refused():
    limits = ProgramLimits(kind="joint", arities={}, max_height=0, max_trees=1)
    with pytest.raises(ModelError, match="cannot tell the symbols"):
        Speller(limits, [0, 1], lambda text: [len(text)], 0)
