import random
import subprocess

import pytest
import torch
from engine.training.styles import style_of
from safetensors.torch import load_file

from engine import Document, load_module_set
from engine.training.alignment import align
from engine.training.pairs import compression_pair, pairs_from_documents, select_pairs
from study.demo.content import ARTICLES
from tests.helpers import ARTICLE, ROOT, SUMPROG, sumprog, wait_until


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


def test_pairs_are_sorted_into_modules_and_unsound_ones_are_dropped():
    highlights = (*ARTICLE.reference, "NEW: Losing customers is the fear of local shops")
    found = list(pairs_from_documents([Document("x", ARTICLE.sentences, highlights)]))
    assert [pair.module for pair in found] == ["fusion", "fusion", "compression", "paraphrase"]
    assert found[-1].target == "Losing customers is the fear of local shops."
    broken = compression_pair(
        "Lee deserved his long, rich extension.", "Lee deserved his, extension."
    )
    assert set(select_pairs([*found, broken], 10, random.Random(0))) == set(found)


def test_a_style_names_the_length_and_the_part_that_is_kept():
    assert style_of(ARTICLE.sentences[3:], "Repairs will take six months.") == "short start"
    assert (
        style_of(ARTICLE.sentences[:2], "Engineers found cracks in Tolby.")
        == "short reverse second"
    )


def test_training_that_is_killed_resumes_to_the_same_weights(tmp_path):
    def arguments(folder):
        options = ["--only", "fusion", "--pairs", "30", "--batch-size", "1", "--device", "cpu"]
        return ["train", "modules", str(ARTICLES), "-o", str(tmp_path / folder), *options]

    killed = subprocess.Popen([*SUMPROG, *arguments("resumed")], cwd=ROOT)
    wait_until((tmp_path / "resumed/checkpoint.pt").exists)
    killed.kill()
    killed.wait()
    assert not (tmp_path / "resumed/adapter.safetensors").exists()
    resumed = sumprog(*arguments("resumed"))
    assert "20/30" in resumed.stderr
    assert " 0/30" not in resumed.stderr
    assert sumprog(*arguments("whole")).returncode == 0

    ours, whole = (
        load_file(tmp_path / name / "adapter.safetensors") for name in ("resumed", "whole")
    )
    torch.testing.assert_close(ours, whole, atol=1e-3, rtol=0)
    assert all(weight.dtype == torch.float16 and weight.any() for weight in ours.values())
    trained, shipped = (
        load_module_set(one).modules for one in (tmp_path / "whole/paper.toml", "paper")
    )
    assert trained["fusion"].adapter != shipped["fusion"].adapter
    assert trained["compression"] == shipped["compression"]
