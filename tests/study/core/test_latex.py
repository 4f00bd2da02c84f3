"""Reports compile with a real TeX, whatever people typed."""

import re
import shutil
import subprocess
import unicodedata

import pytest

import study
from engine.metrics.tables import escape_latex
from study.core.reporting.formats import as_latex
from study.service import participants as people
from study.service.lifecycle import list_studies
from study.service.study_report import build_report
from tests.helpers import AWKWARD
from tests.study.taking_part import join, take_part

TYPED = f"[κ ≥ 0.8] Жуков, Αθήνα, Łódź, Đąb, «x» 🙂 ^^M \u200f {AWKWARD}"


def test_signs_become_maths_and_other_scripts_latin_letters():
    assert escape_latex("κ ≥ 5% Жук Αθήνα Mu\u0308ller\x0c½") == (
        r"$\kappa$ $\geq$ 5\% Zhuk Athina Müller 1/2"
    )


def compiled(folder, body):
    """Return the log, of a compilation that lost no character and no row."""
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex, with booktabs")
    paper = r"\documentclass{article}\usepackage{booktabs, graphicx}\begin{document}"
    (folder / "paper.tex").write_text(f"{paper}\n{body}\n\\end{{document}}\n", encoding="utf-8")
    command = ["pdflatex", "-interaction=batchmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    log = (folder / "paper.log").read_text(encoding="latin-1")
    assert done.returncode == 0, log[-2000:]
    assert not re.findall("Missing character.*|Float too large.*", log)
    return log


@pytest.mark.extra
@pytest.mark.parametrize("kind", ["simulation", "faithfulness", "qa", "annotation"])
def test_every_kinds_report_compiles(demo, kind, tmp_path):
    [protocol] = [info.protocol for info in list_studies(demo) if info.protocol.kind == kind]
    name = "Опрос ≥ 2"
    study.create_study(demo, protocol.model_dump() | {"name": name, "people_per_item": 3})
    for _ in range(3):
        take_part(demo, join(demo, name))
    reasons = [TYPED, "Слишком быстро. " * 120, *["bot"] * 60]
    for label, reason in zip(people.add_participants(demo, name, 62), reasons, strict=True):
        people.exclude(demo, name, label, reason)
    written = as_latex(build_report(demo, name))
    assert all(part in written for part in ("Zhukov", "P65"))
    assert "Output written on paper.pdf" in compiled(tmp_path, written)


@pytest.mark.extra
def test_every_character_compiles(tmp_path):
    every = [c for c in map(chr, range(0x3100)) if unicodedata.category(c) != "Cn"]
    lines = [" ".join(every[at : at + 200]) for at in range(0, len(every), 200)]
    compiled(tmp_path, "\n\n".join(map(escape_latex, lines)))
