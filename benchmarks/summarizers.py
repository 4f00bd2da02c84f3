"""Runs every summarizer on a corpus of the workspace, and compares them. The same command resumes.

Run: python -m benchmarks.summarizers CORPUS --limit 200
"""

from collections import Counter
from itertools import combinations
from statistics import fmean, pstdev
from typing import Annotated, Any

import typer
from tqdm import tqdm

from engine.metrics.facets import length_in_words
from engine.metrics.tables import Table, format_p
from engine.program.tree import shape
from engine.summarizers.catalog import SYSTEMS, summarizer_settings
from engine.summarizers.interface import FALLBACK
from engine.words import says_the_same
from study import Workspace, evaluate
from study.runs.browsing import read_run
from study.runs.summarizing import summarize_corpus
from study.service.evaluation_tables import evaluation_tables

MODULES = ("compression", "paraphrase", "fusion")
RUNS = {name: summarizer_settings(name) for name in SYSTEMS} | {
    "joint-one-draft": summarizer_settings("joint", drafts=1),
    "random-sp-extracts": summarizer_settings("random-sp", form="extract-and-build"),
}
COMPARISONS = [
    ("joint", "random-sp"),
    ("extract-and-build", "random-sp-extracts"),
    ("joint", "lead"),
    ("joint", "hub"),
    ("joint", "joint-one-draft"),
    ("hub", "lead"),
    ("extract-and-build", "lead"),
    ("exconsumm-extractive", "lead"),
    ("exconsumm-compressive", "exconsumm-extractive"),
    ("exconsumm-compressive", "extract-then-compress"),
    ("oracle-compressive", "oracle-extractive"),
]


def gaps(against: dict[str, Any]) -> list[str]:
    tests = (against[metric] for metric in ("rouge1", "rouge2", "rougeL"))
    return [f"{test['difference']:+.2f} (p {format_p(test['p'])})" for test in tests]


def variety(workspace: Workspace, run: str, limit: int) -> list[str]:
    outputs = read_run(workspace, run)[:limit]
    programs = [output.program for output in outputs if output.program]
    steps = [step for program in programs for step in program.steps()]
    modules = Counter(step.module for step in steps)
    shapes = Counter(shape(tree) for program in programs for tree in program.trees)
    sizes = Counter(len(program.trees) for program in programs)
    repeats = [
        any(says_the_same(*pair) for pair in combinations(output.summary, 2)) for output in outputs
    ]
    return [
        f"{pstdev(length_in_words(output.summary) for output in outputs):.1f}",
        *(_share(modules[module], len(steps)) for module in MODULES),
        _share(sum(step.flaw is not None for step in steps), len(steps)),
        _share(max(shapes.values(), default=0), shapes.total()),
        str(len(shapes)),
        f"{len(steps) / len(outputs):.1f}",
        _share(max(sizes.values(), default=0), sizes.total()),
        f"{fmean(repeats):.1%}",
        str(sum(FALLBACK in output.notes for output in outputs)),
    ]


def _share(count: int, total: int) -> str:
    return f"{count / total:.1%}" if total else "n/a"


def main(
    corpus: str,
    limit: int = 200,
    without: Annotated[list[str] | None, typer.Option(help="A system to leave out.")] = None,
    also: Annotated[
        list[str] | None, typer.Option(help="A run to add, such as a model's that you trained.")
    ] = None,
) -> None:
    workspace = Workspace()
    runs = {name: f"{corpus}-{name}" for name in RUNS if name not in (without or ())}
    for name, run in tqdm(runs.items(), "Summarizing", unit="system"):
        summarize_corpus(workspace, corpus, run, RUNS[name], limit=limit)
    runs |= {run: run for run in also or ()}
    results = {name: evaluate(workspace, run, limit=limit) for name, run in runs.items()}
    _, means = next(evaluation_tables(results))
    print(means.text(), end="\n\n")
    rows = [
        [ours, theirs, *gaps(result["against"])]
        for ours, theirs in [*COMPARISONS, *((run, "lead") for run in also or ())]
        if {ours, theirs} <= runs.keys()
        for result in [evaluate(workspace, runs[ours], against=runs[theirs], limit=limit)]
    ]
    print(Table(["Run", "Against", "ROUGE-1", "ROUGE-2", "ROUGE-L"], rows).text(), end="\n\n")
    header = ["Run", "Words, SD", *MODULES, "Fail a guard", "Top shape", "Shapes", "Steps"]
    header += ["Top number of trees", "Repeat", "Fallbacks"]
    rows = [[name, *variety(workspace, run, limit)] for name, run in runs.items()]
    print(Table(header, rows).text())


if __name__ == "__main__":
    typer.run(main)
