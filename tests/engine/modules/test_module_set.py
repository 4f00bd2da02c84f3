import pytest

from engine import SumprogError, load_module_set
from engine.modules.module_set import restore_module_set

TOML = """
model = "some/model"
adapter = "a.safetensors"
[modules.shorten]
arity = 1
prompts = ["shorten: {0}"]
"""


def write(folder, text=TOML, adapter=b"one"):
    folder.mkdir(exist_ok=True)
    (folder / "a.safetensors").write_bytes(adapter)
    (folder / "set.toml").write_text(text, encoding="utf-8-sig")
    return load_module_set(folder / "set.toml")


def test_the_fingerprint_follows_weights_and_settings_and_not_the_folder(tmp_path):
    fingerprint = write(tmp_path / "a").fingerprint
    assert write(tmp_path / "b").fingerprint == fingerprint
    assert write(tmp_path / "c", adapter=b"two").fingerprint != fingerprint
    assert write(tmp_path / "d", TOML + "beams = 2").fingerprint != fingerprint
    assert write(tmp_path / "e", TOML + 'guards = ["shorter"]').fingerprint != fingerprint


def test_a_kept_set_comes_back_with_its_adapter(tmp_path, monkeypatch):
    monkeypatch.setenv("SUMPROG_CACHE", str(tmp_path / "cache"))
    original = write(tmp_path / "a")
    restored = restore_module_set("set", original.definition, lambda digest: b"one")
    assert restored.fingerprint == original.fingerprint
    assert [path.read_bytes() for path in restored.adapter_paths.values()] == [b"one"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TOML + "beems = 2", "shorten: beems"),
        (TOML + 'guards = ["nice"]', "unknown guard 'nice'"),
        (TOML.replace("{0}", "{0.__class__}"), "no other braces"),
        (TOML.replace("arity = 1", "arity = 2"), r"holds \{0\} and \{1\}"),
        (TOML.replace("a.safetensors", "gone"), "does not exist"),
        ('model = "x"', "a table for each module"),
        ("model = ", "not UTF-8 TOML"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(SumprogError, match=message):
        write(tmp_path, text)
