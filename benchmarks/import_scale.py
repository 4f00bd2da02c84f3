"""Measures the whole `sumprog import` command on some documents, then on ten times as many.

The documents are news-length, with references. The time of a one-document import, which
is all start-up, is taken off. Run: python -m benchmarks.import_scale [--format csv]
"""

import json
import os
import random
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

import typer

from engine.batching import batches_of
from engine.corpus.readers import read_documents
from engine.metrics.tables import Table
from engine.processes import child_environment, module_command
from study.demo.content import ARTICLES
from study.runs.exporting import Record, write_records

BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024
Format = Literal["csv", "jsonl", "json", "parquet"]


def records(count: int) -> Iterator[Record]:
    """Yield the demo's articles with their sentences shuffled, so that no two are alike."""
    articles, generator = list(read_documents(ARTICLES)), random.Random(0)
    for number in range(count):
        article = generator.choice(articles)
        sentences = generator.sample(article.sentences, len(article.sentences))
        yield {
            "id": str(number),
            "article": " ".join(sentences),
            "highlights": "\n".join(article.reference),
            "system": " ".join(sentences[:2]),
        }


def write(path: Path, count: int, file_format: Format) -> None:
    if file_format == "parquet":
        import pyarrow.parquet

        schema = pyarrow.Table.from_pylist(list(records(1))).schema
        with pyarrow.parquet.ParquetWriter(path, schema) as writer:
            for batch in batches_of(records(count), 1000):
                writer.write_table(pyarrow.Table.from_pylist(batch))
        return
    with path.open("w", encoding="utf-8", newline="") as file:
        if file_format == "json":
            for number, record in enumerate(records(count)):
                file.write(("," if number else "[") + json.dumps(record))
            file.write("]")
        else:
            write_records(records(count), file, file_format)


def measure(count: int, file_format: Format, system: bool) -> tuple[float, float]:
    """Return the CPU seconds and the peak resident megabytes."""
    with TemporaryDirectory() as folder:
        write(path := Path(folder, f"corpus.{file_format}"), count, file_format)
        flags = ["--corpus", "corpus", "--db", str(Path(folder, "benchmark.db"))]
        flags += ["--system-column", "system"] if system else []
        command = module_command("ui.cli", "import", str(path), *flags)
        process = subprocess.Popen(command, stdout=sys.stderr, env=child_environment())
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            sys.exit("The import failed.")
        return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * BYTES_PER_RSS_UNIT / 1e6


def main(
    documents: int = 10_000,
    file_format: Annotated[Format, typer.Option("--format")] = "csv",
    system: Annotated[bool, typer.Option(help="Also import and score a system's column.")] = False,
) -> None:
    counts = (documents, 10 * documents)
    start_up, _ = measure(1, file_format, system)
    small, large = (
        (seconds - start_up, 1000 * (seconds - start_up) / count, megabytes)
        for count in counts
        for seconds, megabytes in [measure(count, file_format, system)]
    )
    rows = [
        [f"{counts[0]:,}", *(f"{figure:.2f}" for figure in small)],
        [f"{counts[1]:,}", *(f"{figure:.2f}" for figure in large)],
        ["Ratio", *(f"{big / little:.2f}" for little, big in zip(small, large, strict=True))],
    ]
    print(Table(["Documents", "CPU seconds", "ms a document", "Peak MB"], rows).text())


if __name__ == "__main__":
    typer.run(main)
