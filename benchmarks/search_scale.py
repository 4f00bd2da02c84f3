"""Measures the whole `sumprog search` command on some documents, then on ten times as many.

Each search has a new workspace. Run: python -m benchmarks.search_scale CORPUS_FILE
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

import study
from engine.metrics.tables import Table
from engine.processes import module_command

BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


def measure(corpus: Path, documents: int, preset: str) -> tuple[float, float]:
    """Return the seconds and the peak resident megabytes."""
    with TemporaryDirectory() as folder:
        workspace = study.Workspace(Path(folder, "benchmark.db"))
        study.import_corpus(workspace, [corpus], "corpus", limit=documents)
        flags = ["--run", "run", "--preset", preset, "--db", workspace.location]
        started = time.perf_counter()
        command = module_command("ui.cli", "search", "corpus", *flags)
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=sys.stderr).pid, 0)
        if status != 0:
            sys.exit("The search failed.")
        return time.perf_counter() - started, usage.ru_maxrss * BYTES_PER_RSS_UNIT / 1e6


def main(corpus: Path, documents: int = 12, preset: str = "fast") -> None:
    small, large = (measure(corpus, count, preset) for count in (documents, 10 * documents))
    rows = [
        [str(documents), *(f"{figure:.0f}" for figure in small)],
        [str(10 * documents), *(f"{figure:.0f}" for figure in large)],
        ["Ratio", *(f"{big / little:.2f}" for little, big in zip(small, large, strict=True))],
    ]
    print(Table(["Documents", "Seconds", "Peak MB"], rows).text())


if __name__ == "__main__":
    typer.run(main)
