import json
import random
import subprocess

import pytest
import torch
from safetensors.torch import load_file

from engine import Document, SumprogError, load_module_set
from engine.training.alignment import align
from engine.training.modules import build_examples
from engine.training.pairs import Pair, pairs_from_documents, sentence_pair
from engine.training.prompts import examples_by_module
from study.demo.content import ARTICLES
from tests.helpers import ARTICLE, ROOT, SUMPROG, sumprog, wait_until
from ui.cli.main import app


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("The Tolby bridge closed after engineers found cracks.", (0, 1)),
        ("Repairs will take six months.", (3,)),
        ("Commuters face a long detour by ferry.", ()),
    ],
)
def test_a_summary_sentence_aligns_to_one_two_or_no_sentences(target, expected):
    assert align(target, ARTICLE.sentences) == expected


def examples_of(*pairs):
    found = examples_by_module(pairs, 100, random.Random(0))
    return [example for examples in found.values() for example in examples]


def test_highlights_are_sorted_into_modules_and_joined():
    highlights = (*ARTICLE.reference, "NEW: Losing customers is the fear of local shops")
    other = Document("y", ("It needs repairs.",), ())
    found = list(pairs_from_documents([Document("x", ARTICLE.sentences, highlights), other]))
    fear = "Losing customers is the fear of local shops"
    assert {(pair.module, pair.target) for pair in found} == {
        ("fusion", "The Tolby bridge closed after engineers found cracks."),
        ("compression", "Repairs will take six months."),
        ("paraphrase", f"{fear}."),
        ("fusion", f"{fear}, and repairs will take six months."),
    }


def test_a_tokenised_pair_becomes_plain_text():
    pair = sentence_pair(["Lee 's dog won .", "It cost $ 5 ."], "Lee 's dog , at $ 5 , won .")
    assert pair == Pair("fusion", ("Lee's dog won.", "It cost $5."), "Lee's dog, at $5, won.")


@pytest.mark.parametrize(
    ("sources", "target"),
    [
        (["Lee deserved his long, rich extension."], "Lee deserved his, extension."),
        (["Lee deserved his long extension."], "Lee deserved Kim's extension."),
        (["Lee won the race.", "Kim lost the match."], "Lee won the race."),
    ],
)
def test_a_pair_that_would_teach_a_fault_is_dropped(sources, target):
    assert examples_of(sentence_pair(sources, target)) == []


def test_a_summary_that_goes_beyond_its_sources_is_a_pair_only_if_that_is_asked_for():
    target = "Cracks found by engineers have shut a historic Yorkshire crossing, the Tolby bridge."
    documents = [Document("x", ARTICLE.sentences, (target,))]
    with pytest.raises(SumprogError, match=r"no fusion pairs.*--abstractive"):
        build_examples(documents, [], ["fusion"], 10, 0)
    [(prompt, taught)] = build_examples(documents, [], ["fusion"], 10, 0, True)["fusion"]
    assert (prompt, taught) == ("fusion short: {} </s> {}".format(*ARTICLE.sentences), target)


@pytest.mark.parametrize(("unusable", "warned"), [(0, False), (60, True)])
def test_few_pairs_for_the_documents_bring_a_warning(
    tmp_path, monkeypatch, capsys, unusable, warned
):
    usable = {"sentences": ARTICLE.sentences, "reference": ARTICLE.reference}
    loose = {"sentences": ["Nothing here is shared."], "reference": ["Quite other words follow."]}
    records = ({"id": str(n), **record} for n, record in enumerate([usable] + [loose] * unusable))
    (corpus := tmp_path / "corpus.jsonl").write_text("\n".join(map(json.dumps, records)))
    monkeypatch.setattr("engine.training.modules.train_modules", lambda *_: [])
    command = ["train", "modules", str(corpus), "--only", "compression", "-o", str(tmp_path)]
    app(command, standalone_mode=False)
    assert ("use --abstractive" in capsys.readouterr().err) == warned


def test_an_output_folder_that_cannot_be_made_is_named(tmp_path, shallow_bart):
    (tmp_path / "file").touch()
    options = ["--only", "compression", "--pairs", "1", "--base", str(shallow_bart)]
    with pytest.raises(SumprogError, match=r"Cannot write to .*out: Not a directory"):
        app(["train", "modules", str(ARTICLES), "-o", str(tmp_path / "file/out"), *options])
    torch.set_flush_denormal(False)


def test_a_prompt_names_the_length_of_its_target_or_none():
    sources = [f"Repairs on pier {n} will take six months and cost a lot." for n in range(20)]
    short = [sentence_pair([text], "Repairs cost a lot.") for text in sources]
    long = [sentence_pair([text], text.replace(" a lot", "")) for text in sources]
    for pairs, style in ((short, "short"), (long, "long")):
        prompts = {prompt.partition(":")[0] for prompt, _ in examples_of(*pairs)}
        assert prompts == {"compression", f"compression {style}"}


@pytest.mark.slow
def test_training_that_is_killed_resumes_to_the_same_weights(tmp_path, shallow_bart):
    def arguments(folder):
        options = ["--only", "fusion", "--pairs", "19", "--batch-size", "1", "--device", "cpu"]
        options += ["--base", str(shallow_bart)]
        return ["train", "modules", str(ARTICLES), "-o", str(tmp_path / folder), *options]

    killed = subprocess.Popen([*SUMPROG, *arguments("resumed")], cwd=ROOT)
    wait_until((tmp_path / "resumed/checkpoint.pt").exists)
    killed.kill()
    killed.wait()
    assert not (tmp_path / "resumed/adapter.safetensors").exists()
    resumed = sumprog(*arguments("resumed"))
    assert "20/38" in resumed.stderr
    assert " 0/38" not in resumed.stderr
    app(arguments("whole"), standalone_mode=False)  # In this process, which has torch already.
    torch.set_flush_denormal(False)  # Training turned it on, and Hypothesis refuses to run so.

    ours, whole = (
        load_file(tmp_path / name / "adapter.safetensors") for name in ("resumed", "whole")
    )
    torch.testing.assert_close(ours, whole, atol=1e-3, rtol=0)
    assert all(weight.dtype == torch.float16 and weight.any() for weight in ours.values())
    trained, shipped = (
        load_module_set(name).modules for name in (tmp_path / "whole/paper.toml", "paper")
    )
    assert trained["fusion"].adapter != shipped["fusion"].adapter
    assert trained["compression"] == shipped["compression"]
