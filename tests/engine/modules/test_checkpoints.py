"""Checkpoints other than the shipped one, and machines other than this one."""

import os
import shutil
import subprocess

import pytest
import torch
from huggingface_hub import hf_hub_download
from transformers import PegasusConfig, PegasusForConditionalGeneration

from engine import Hardware, load_module_set, load_modules
from engine.modules.backends import devices, int8_cache
from engine.modules.backends.ctranslate2_backend import CTranslate2Backend
from engine.modules.backends.interface import Checkpoint


@pytest.fixture(scope="module")
def pegasus(tmp_path_factory):
    """Laid out as pegasus_paraphrase is: 60 positions, and a SentencePiece file as tokenizer."""
    folder = tmp_path_factory.mktemp("pegasus")
    sizes = {
        f"{part}_{name}": size
        for part in ("encoder", "decoder")
        for name, size in (("layers", 1), ("attention_heads", 1), ("ffn_dim", 16))
    }
    config = PegasusConfig(vocab_size=32_103, d_model=16, max_position_embeddings=60, **sizes)
    torch.manual_seed(0)
    PegasusForConditionalGeneration(config).save_pretrained(folder)
    shutil.copy(hf_hub_download("google-t5/t5-small", "spiece.model"), folder)
    return folder


@pytest.mark.parametrize("backend", ["ctranslate2", "torch"])
def test_pegasus_loads_and_keeps_within_its_positions(pegasus, tmp_path, backend):
    toml = tmp_path / "set.toml"
    toml.write_text(f"[modules.reword]\narity = 1\nmodel = '{pegasus}'\nprompts = ['{{0}}']")
    [module] = load_modules(load_module_set(toml), Hardware(backend, "cpu"))
    [short], [long] = module.generate([("The ferry sailed.",), ("The ferry sailed and " * 20,)])
    assert (short.flaw, long.flaw) == ("output-too-long", "input-too-long")


@pytest.mark.parametrize(
    ("name", "has_sizes"),
    [("model.bin", False), ("tokenizer.json", False), ("model.bin", True), ("vmap.txt", True)],
)
def test_a_converted_model_that_is_cut_short_is_converted_again(
    pegasus, tmp_path, monkeypatch, name, has_sizes
):
    def copy(command, **_):
        conversions.append(shutil.copytree(whole, command[-1]))
        return subprocess.CompletedProcess(command, 0)

    checkpoint, conversions = Checkpoint(str(pegasus)), []
    whole = int8_cache.converted(checkpoint, "engine.modules.backends.conversion")
    folder = shutil.copytree(whole, tmp_path / "int8" / whole.name)
    monkeypatch.setenv("SUMPROG_CACHE", str(tmp_path))
    monkeypatch.setattr(int8_cache.subprocess, "run", copy)
    os.truncate(folder / name, (folder / name).stat().st_size // 2)
    if not has_sizes:
        (folder / "sizes.json").unlink(missing_ok=True)
    for _ in range(2):
        assert CTranslate2Backend(checkpoint, 1).count_tokens("The ferry sailed.")
    assert (len(conversions), (folder / name).read_bytes()) == (1, (whole / name).read_bytes())


def test_a_folder_that_is_trained_again_in_place_is_converted_again(tmp_path, monkeypatch):
    def copy(checkpoint, folder, _):
        shutil.copytree(checkpoint.model, folder)

    def converted_weights():
        folder = int8_cache.converted(Checkpoint(str(model)), "unused")
        return folder, (folder / "model.safetensors").read_text()

    monkeypatch.setenv("SUMPROG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(int8_cache, "_convert", copy)
    (model := tmp_path / "model").mkdir()
    (model / "model.safetensors").write_text("first")
    first = converted_weights()
    assert converted_weights() == first
    (model / "model.safetensors").write_text("again")
    assert (first[1], converted_weights()[1]) == ("first", "again")


def test_apple_silicon_takes_the_cpu_unless_mps_is_asked_for(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert devices.choose_device("auto") == "cpu"
    assert Hardware().resolved() == Hardware("ctranslate2", "cpu")
    monkeypatch.setenv("SUMPROG_DEVICE", "mps")
    assert Hardware().resolved() == Hardware("torch", "mps")
    assert Hardware(device="cpu").resolved().device == "cpu"


@pytest.mark.parametrize(
    ("model_type", "has_bf16", "dtype"),
    [("t5", True, torch.bfloat16), ("t5", False, torch.float32), ("bart", False, torch.float16)],
)
def test_t5_never_runs_in_fp16(monkeypatch, model_type, has_bf16, dtype):
    monkeypatch.setattr(devices, "has_bf16", lambda _: has_bf16)
    assert devices.inference_dtype(model_type, "cuda") == dtype
