"""The hub summarizer and the oracle against `transformers.generate`, with real weights."""

import json
import shutil

import pytest
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from engine import Hardware
from engine.errors import ModelError
from engine.metrics.rouge import rouge_l
from engine.modules.backends.own_settings import own_settings
from engine.summarizers import oracle_of_ten
from engine.summarizers.hub import HubSummarizer
from tests.helpers import ARTICLE

END = 2
TEXT = " ".join(ARTICLE.sentences)
# bart-base has its forced first token in config.json, and T5 its prefix. Both have the lengths
# of a summary there, which `generate` must be told.
TOLD = {
    "facebook/bart-base": ("", {"max_length": 128, "min_length": 12}),
    "google-t5/t5-small": (
        "summarize: ",
        {"max_length": 200, "min_length": 30, "num_beams": 4, "length_penalty": 2.0}
        | {"no_repeat_ngram_size": 3, "early_stopping": True},
    ),
    "facebook/bart-large-cnn": ("", {}),
}


def generated(model, prefix="", **told):
    tokenizer = AutoTokenizer.from_pretrained(model)
    network = AutoModelForSeq2SeqLM.from_pretrained(model)
    rows = network.generate(**tokenizer(prefix + TEXT, return_tensors="pt"), **told)
    return [text.strip() for text in tokenizer.batch_decode(rows, skip_special_tokens=True)]


def summarized(model, backend):
    return " ".join(HubSummarizer(str(model), Hardware(backend, "cpu"))(ARTICLE).sentences)


@pytest.mark.parametrize(
    "model",
    [
        "facebook/bart-base",
        "google-t5/t5-small",
        pytest.param("facebook/bart-large-cnn", marks=pytest.mark.extra),
    ],
)
@pytest.mark.slow
def test_both_back_ends_write_what_transformers_writes(model):
    prefix, told = TOLD[model]
    [expected] = generated(model, prefix, **told)
    assert summarized(model, "torch") == expected
    in_int8 = summarized(model, "ctranslate2")
    assert rouge_l(in_int8, expected) > (85 if model == "facebook/bart-base" else 60)
    assert " ." not in in_int8
    assert "t5" in model or in_int8.split()[:2] == expected.split()[:2]


@pytest.fixture
def checkpoint(shallow_bart, tmp_path):
    def with_settings(**settings):
        folder = shutil.copytree(shallow_bart, tmp_path / "model", dirs_exist_ok=True)
        path = folder / "generation_config.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | settings))
        return str(folder)

    return with_settings


@pytest.mark.slow
def test_forced_tokens_and_lengths_are_counted_as_transformers_counts_them(checkpoint):
    """Every token but one is banned, so int8 and fp32 must agree to the letter."""
    word = 627
    banned = [token for token in range(50_265) if token not in (word, END)]
    model = checkpoint(
        forced_bos_token_id=word, max_length=9, min_length=9, no_repeat_ngram_size=0,
        num_beams=1, suppress_tokens=banned,
    )  # fmt: skip
    [expected] = generated(model)
    assert expected == "the" * 7
    assert summarized(model, "torch") == summarized(model, "ctranslate2") == expected


def test_the_oracle_chooses_among_the_ten_that_transformers_writes(checkpoint):
    model = checkpoint(max_length=12, min_length=6)
    backend = HubSummarizer(model, Hardware("torch", "cpu")).backend
    [outputs] = backend.generate([TEXT], oracle_of_ten.decoding_of(model, seed=None))
    expected = generated(model, num_beams=10, num_return_sequences=10)
    assert [output.text.strip() for output in outputs] == expected


def test_a_setting_that_int8_cannot_follow_is_refused_by_name(checkpoint):
    summarizer = HubSummarizer("facebook/bart-base", Hardware("ctranslate2"))
    _, summarizer.decoding = own_settings(checkpoint(encoder_no_repeat_ngram_size=2))
    with pytest.raises(ModelError, match=r"encoder_no_repeat_ngram_size.*--backend torch"):
        summarizer(ARTICLE)
