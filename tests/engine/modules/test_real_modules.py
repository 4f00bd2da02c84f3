"""The shipped weights on facebook/bart-base, through both back ends."""

import os
import signal
import subprocess

import pytest
import torch

from engine import Executor, Hardware, execute, load_module_set, load_modules, parse_program
from engine.modules.backends.checkpoints import load_seq2seq
from engine.modules.backends.interface import Checkpoint, Decoding
from engine.modules.backends.torch_backend import TorchBackend
from engine.modules.guards import first_failed
from engine.training.prompts import GUARDS_BY_MODULE
from tests.helpers import ARTICLE, ROOT, SUMPROG, sumprog, wait_until

PROGRAM = parse_program("[compression(<D1>)] [paraphrase(<D4>)] [fusion(<D1>, <D2>)]")


@pytest.mark.parametrize("backend", ["ctranslate2", "torch"])
def test_each_module_does_what_its_name_says(backend):
    modules = load_module_set("fast").with_settings(beams=4)
    executor = Executor(load_modules(modules, Hardware(backend, "cpu")))
    execute([(PROGRAM, ARTICLE.sentences)], executor)
    assert len(executor.store.steps) == 3
    for (module, inputs), candidates in executor.store.steps.items():
        assert len(candidates) > 1
        assert any(not first_failed(GUARDS_BY_MODULE[module], inputs, c.text) for c in candidates)


def test_an_over_long_input_or_output_is_marked_and_never_cut_silently():
    long = "The bridge closed and " * 100 + "so on."
    modules = load_module_set("paper").with_settings(max_output_tokens=8)
    wanted = parse_program("[compression(<D1>)] [fusion(<D2>, <D3>)]")
    [program] = execute([(wanted, [long, *ARTICLE.sentences])], Executor(load_modules(modules)))
    first, second = program.steps()
    assert (first.text, first.flaw) == (long, "input-too-long")
    assert second.flaw == "output-too-long"


def test_prompts_longer_than_a_batch_still_run_and_keep_their_order(monkeypatch):
    monkeypatch.setattr("engine.modules.backends.ctranslate2_backend.TOKENS_PER_BATCH", 5)
    [compression, *_] = load_modules(load_module_set("paper"), Hardware("ctranslate2"))
    batch = [(text,) for text in ARTICLE.sentences]
    assert compression.generate(batch) == [compression.generate([inputs])[0] for inputs in batch]


def test_a_checkpoint_in_a_folder_can_serve(tmp_path):
    for part in load_seq2seq("facebook/bart-base"):
        part.save_pretrained(tmp_path / "model")
    toml = tmp_path / "set.toml"
    toml.write_text('[modules.echo]\narity = 1\nmodel = "model"\nprompts = ["{0}"]\nbeams = 2')
    executor = Executor(load_modules(load_module_set(toml), Hardware("torch", "cpu")))
    [program] = execute([(parse_program("[echo(<D3>)]"), ARTICLE.sentences)], executor)
    assert program.summary(ARTICLE.sentences) == (ARTICLE.sentences[2],)


@pytest.mark.parametrize(
    "error", [torch.OutOfMemoryError(), RuntimeError("MPS backend out of memory (MPS allocated: …")]
)
def test_the_batch_shrinks_after_an_out_of_memory_error(monkeypatch, error):
    backend = TorchBackend(Checkpoint("facebook/bart-base"), "cpu")
    expected = backend.generate(ARTICLE.sentences, Decoding(1, 8))
    generate = backend.model.generate

    def with_room_for_two(**arguments):
        if len(arguments["input_ids"]) > 2:
            raise error
        return generate(**arguments)

    monkeypatch.setattr(backend.model, "generate", with_room_for_two)
    assert backend.generate(ARTICLE.sentences, Decoding(1, 8)) == expected
    assert backend.sequences_per_batch == 2


@pytest.mark.slow
def test_a_killed_conversion_is_done_again_whole(news, tmp_path, shallow_bart):
    cache, toml = tmp_path / "cache", tmp_path / "set.toml"
    settings = f"model = '{shallow_bart}'\nmax_output_tokens = 8\n"
    toml.write_text(settings + '[modules.echo]\narity = 1\nprompts = ["{0}"]')
    env = {"SUMPROG_CACHE": str(cache)}
    arguments = ["search", "news", "--run", "r", "--limit", "1", "--max-height", "1"]
    arguments += ["--modules", str(toml)]
    first = subprocess.Popen(
        [*SUMPROG, *arguments], cwd=ROOT, env=os.environ | env, start_new_session=True
    )
    wait_until(lambda: list(cache.glob("int8/*.partial/*")))
    os.killpg(first.pid, signal.SIGKILL)
    first.wait()
    second = sumprog(*arguments, env=env)
    assert "programs for 1 of 1" in second.stdout
    assert "This happens once" in second.stderr
    assert not list(cache.glob("int8/*.partial"))


def test_no_network_and_no_model_is_said_plainly(news, tmp_path):
    empty = {name: str(tmp_path / name) for name in ("HF_HOME", "HF_HUB_CACHE", "SUMPROG_CACHE")}
    done = sumprog("search", "news", "--run", "r", env=empty | {"HF_HUB_OFFLINE": "1"})
    assert done.returncode == 1
    assert "facebook/bart-base is not on this machine and could not be downloaded" in done.stderr
    assert "Traceback" not in done.stderr
