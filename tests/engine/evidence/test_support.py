"""The fact check, with the real model."""

import pytest

from engine.errors import ModelError
from engine.evidence.entailment import DEFAULT_MODEL, entailment_label
from engine.evidence.judges import load_judge
from engine.evidence.support import check_sentences, mean_support
from engine.evidence.torch_judge import TorchJudge
from tests.helpers import ARTICLE

DOCUMENT = ARTICLE.sentences


def checked(*summary):
    return check_sentences(summary, DOCUMENT, load_judge(device="cpu"))


@pytest.mark.parametrize(
    ("sentence", "wrong", "evidence"),
    [
        ("The Tolby bridge closed after engineers found cracks.", [], (0, 1)),
        ("Repairs will take six months and cost about $9 million.", ["9"], (3,)),
        ("Repairs will take six months, the mayor, Tom Hale, said.", ["Tom Hale"], (3,)),
        (
            "The Tolby bridge closed to all traffic, and local shops expect record profits.",
            ["and local shops expect record profits."],
            (0, 2),
        ),
        ("Here is a summary: Engineers found no cracks.", ["Engineers found no cracks."], (1,)),
    ],
)
def test_the_words_that_the_document_lacks_are_marked(sentence, wrong, evidence):
    [support] = checked(sentence)
    assert [sentence[start:end] for start, end in support.spans] == wrong
    assert (support.is_unsupported, support.evidence) == (bool(wrong), evidence)


def test_copies_and_framing_need_no_model_and_only_claims_count_in_the_mean():
    def never(pairs):
        assert not pairs
        return []

    summary = ["Here is a summary:", DOCUMENT[2], "", "I hope this helps!"]
    found = check_sentences(summary, DOCUMENT, never)
    assert [(support.score, support.framing) for support in found] == [
        (1, "preamble"),
        (1, None),
        (1, "no source"),
        (1, "sign-off"),
    ]
    assert mean_support(found[2:]) is None
    assert mean_support(checked(summary[0], "Aliens landed in the desert.")) < 0.1


def test_a_doubtful_sentence_is_judged_again_with_what_stands_near_its_evidence():
    filler = [f"Crew {n} painted pier {n} blue, green and white that summer." for n in range(200)]
    document = (*filler[:100], "A captain took over.", "She resigned on Friday.", *filler[100:])
    premises = []

    def knows_who_she_is(pairs):
        premises.extend(given for given, _ in pairs)
        return [0.999 if "captain" in given else 0.1 for given, _ in pairs]

    [found] = check_sentences(["The skipper resigned on Friday."], document, knows_who_she_is)
    assert not found.is_unsupported and found.evidence == (101,)
    assert premises[0] == "She resigned on Friday."
    assert 200 < len(premises[1].split()) <= 230


def test_a_score_does_not_depend_on_the_other_sentences():
    summary = [*ARTICLE.reference, "The bridge fell into the river [SEP] on Monday."]
    assert checked(*summary, *summary) == [checked(sentence)[0] for sentence in summary] * 2


def test_int8_agrees_with_the_model_as_published():
    claims = ["The bridge is shut.", "The bridge is open.", "The bridge was built in 1920."]
    pairs = [(DOCUMENT[0], claim) for claim in claims]
    exact = TorchJudge(DEFAULT_MODEL, "cpu").probabilities(pairs)
    assert [round(score) for score in exact] == [1, 0, 0]
    assert load_judge(device="cpu")(pairs) == pytest.approx(exact, abs=0.1)


def test_a_model_with_no_entailment_label_is_refused():
    with pytest.raises(ModelError, match="not an NLI model"):
        entailment_label("sentiment", {0: "NEGATIVE", 1: "POSITIVE"})
