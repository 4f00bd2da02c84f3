"""Each summarizer is trained by its command, and the folder that it prints then summarizes."""

import json
import sys
from pathlib import Path

import pytest

from engine.errors import SumprogError
from engine.program.tree import used_sentences
from engine.summarizers.choosing import likeliest_sentences
from engine.summarizers.interface import FALLBACK
from engine.summarizers.neural.ranker import Ranker
from study.demo.content import ARTICLES, demo_articles
from study.runs.browsing import read_run, run_info
from ui.cli.main import app, main

pytestmark = pytest.mark.sqlite


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs in this process, since each new one would import torch again."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["sumprog", *map(str, arguments)])
        with pytest.raises(SystemExit) as end:
            main()
        printed = capsys.readouterr()
        assert not end.value.code, printed.err
        return printed

    return run


def summarized_with(command, workspace, system, printed):
    folder = printed.out.strip()
    command("summarize", "demo", "--run", "r", "--system", system, "--model", folder, "--limit", 1)
    own, shipped = (run_info(workspace, run).settings for run in ("r", f"demo-{system}"))
    assert own["weights"] != shipped["weights"]
    [output] = read_run(workspace, "r")
    return output


def test_train_tagger_learns_what_its_pairs_drop(command, demo, tmp_path):
    sentences = [sentence for article in demo_articles()[:2] for sentence in article.sentences]
    pairs = tmp_path / "pairs.jsonl"
    lines = (
        json.dumps({"source": f"Frankly speaking, {text}", "target": text}) for text in sentences
    )
    pairs.write_text("\n".join(lines))
    flags = ["--size", 8, "--batch-size", 4, "--learning-rate", 0.03, "--validation", pairs]
    printed = command("train", "tagger", pairs, "-o", tmp_path / "tagger", *flags)
    assert float(printed.err.split(" pairs: ")[1].split()[0]) > 98  # Keeping all gives 95.
    assert summarized_with(command, demo, "extract-then-compress", printed).summary


def test_train_exconsumm(command, demo, tmp_path):
    flags = ["--size", 8, "--epochs", 1, "--skip", 20]
    printed = command("train", "exconsumm", ARTICLES, "-o", tmp_path / "exconsumm", *flags)
    output = summarized_with(command, demo, "exconsumm-extractive", printed)
    assert output.summary and set(output.summary) <= set(output.document.sentences)


def test_train_generator(command, demo, tmp_path):
    flags = ["--limit", 4, "--epochs", 1, "--reward-epochs", 0]
    printed = command("train", "generator", "demo-top-1", "-o", tmp_path / "generator", *flags)
    assert summarized_with(command, demo, "joint", printed).program.is_executed


@pytest.mark.parametrize("system", ["joint", "extract-and-build"])
def test_train_generator_in_the_papers_form(command, demo, tmp_path, shallow_bart, system):
    flags = ["--form", "seq2seq", "--base", shallow_bart, "--input-tokens", 96, "--system", system]
    flags += ["--limit", 2, "--epochs", 1, "-o", tmp_path / "generator"]
    printed = command("train", "generator", "demo-top-1", *flags)
    output = summarized_with(command, demo, system, printed)
    assert output.program.is_executed and FALLBACK not in output.notes


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--form", "seq2seq", "--reward-epochs", "0"], "--reward-epochs goes with --form pointer"),
        (["--base", "google-t5/t5-small"], "--base goes with --form seq2seq"),
    ],
)
def test_a_flag_of_the_other_form_is_refused(tmp_path, flags, message):
    with pytest.raises(SumprogError, match=message):
        app(["train", "generator", "run", "-o", str(tmp_path), *flags], standalone_mode=False)


def test_train_ranker_learns_which_words_the_references_have(command, demo, tmp_path):
    articles, path = demo_articles()[:3], tmp_path / "last.jsonl"
    records = ({"sentences": own.sentences, "reference": own.sentences[-1:]} for own in articles)
    path.write_text("\n".join(map(json.dumps, records)))
    flags = ["--size", 8, "--epochs", 60, "--learning-rate", 0.03, "-o", tmp_path / "ranker"]
    folder = command("train", "ranker", path, "--encoder", "google-t5/t5-small", *flags).out.strip()
    assert {file.name for file in Path(folder).iterdir()} == {"checkpoint.pt", "model.safetensors"}
    flags = ["--system", "joint", "--ranker", folder, "--drafts", 2, "--limit", 1]
    command("summarize", "demo", "--run", "r", *flags)
    [output] = read_run(demo, "r")
    sentences = output.document.sentences
    forecast, read = Ranker.load(Path(folder, "model.safetensors")).forecast(sentences)
    assert forecast.rouge(sentences, [[at] for at in range(read)]).argmax() == len(sentences) - 1
    assert {*used_sentences(output.program)} <= {
        *likeliest_sentences(sentences, range(read), forecast)
    }
    own, shipped = (run_info(demo, run).settings for run in ("r", "demo-joint"))
    assert own["drafts"] == 2 and own["ranker_weights"] != shipped["ranker_weights"]
