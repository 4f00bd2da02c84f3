"""Commands that score and draw runs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import typer

from engine.errors import SumprogError
from engine.evidence.entailment import DEFAULT_MODEL
from engine.metrics.significance import small_sample_warning
from engine.wording import counted
from study.runs import evaluation
from study.runs.browsing import run_info
from study.runs.exploring import inspect
from study.runs.factuality import score_factuality
from study.runs.import_report import ENGLISH_ONLY
from study.runs.pairing import slip_warning
from study.service.evaluation import evaluate as evaluate_run
from study.service.evaluation_tables import check_plot_format, evaluation_tables, length_plot
from study.workspace.workspace import Workspace
from ui.cli.common import AsJson, Db, Device, Limit, existing, note, output_file, print_json
from ui.cli.progress import note_failures, progress_bar
from ui.web.components.program.markup import program_file

app = typer.Typer()


@app.command()
def evaluate(
    runs: list[str],
    against: Annotated[
        str | None, typer.Option(metavar="RUN", help="Test each run's difference from this one.")
    ] = None,
    gold: Annotated[
        str | None,
        typer.Option(metavar="RUN", help="Score leaves, modules and trees against this run's."),
    ] = None,
    factuality: Annotated[
        bool, typer.Option("--factuality", help="Check sentences and steps with an NLI model.")
    ] = False,
    source: Annotated[
        Literal["document", "reference"], typer.Option(help="What must entail each summary.")
    ] = "document",
    nli_model: Annotated[str, typer.Option(help="A hub name or a folder.")] = DEFAULT_MODEL,
    plot: Annotated[
        Path | None, typer.Option(help="Plot the summaries' lengths to FILE.svg, .pdf or .png.")
    ] = None,
    latex: Annotated[bool, typer.Option("--latex", help="Print LaTeX tables.")] = False,
    as_json: AsJson = False,
    limit: Limit = None,
    seed: Annotated[int, typer.Option(min=0, help="For the bootstrap.")] = evaluation.SEED,
    device: Device = "auto",
    db: Db = None,
) -> None:
    """Score runs: ROUGE and length, with intervals, paired tests, factuality and gold trees."""
    if latex and as_json:
        raise SumprogError("Give --json or --latex, not both.")
    if source != "document" and not factuality:
        raise SumprogError("--source says what --factuality scores against. Add --factuality.")
    if plot:
        check_plot_format(plot.suffix[1:].lower())
    workspace = existing(db)
    runs = list(dict.fromkeys(filter(None, [*runs, against])))
    for run in runs:
        if ENGLISH_ONLY in (about_corpus := run_info(workspace, run).corpus_note):
            note(f"'{run}': {about_corpus}")
        if slip := slip_warning(workspace, run):
            note(slip)
    for run in runs if factuality else []:
        _score(workspace, run, ("steps", source), nli_model, limit, device)
    scored_by = source if factuality else None
    results = {
        run: evaluate_run(
            workspace, run, against=against, factuality=scored_by, gold=gold, limit=limit, seed=seed
        )
        for run in runs
    }
    for run, result in results.items():
        if result["failed"]:
            failed = counted(result["failed"], "document")
            note(f"'{run}' failed on {failed}, left out of its scores.")
        if differing := result.get("gold", {}).get("mismatched"):
            documents = counted(differing, "document")
            note(
                f"'{run}' explains other sentences than '{gold}' on {documents}. "
                "Their trees are compared in order."
            )
    if len({result["documents"] for result in results.values()}) > 1:
        note("The runs cover different documents. --against compares those that two runs share.")
    fewest = min(result.get("against", result)["documents"] for result in results.values())
    if caveat := small_sample_warning(fewest):
        note(caveat)
    if plot:
        lengths = evaluation.summary_lengths(workspace, runs, limit)
        with output_file(plot) as path:
            path.write_bytes(length_plot(*lengths, plot.suffix[1:].lower()))
    if as_json:
        print_json(results)
        return
    comment = "% " if latex else ""
    for title, table in evaluation_tables(results):
        print(f"{comment}{title}\n{table.latex() if latex else table.text()}\n")
    if latex and caveat:
        print(f"{comment}{caveat}")
    for run, result in results.items():
        print(f"{comment}{run}: {result['signature']}")


def _score(
    workspace: Workspace, run: str, kinds: Sequence[str], model: str, limit: int | None, device: str
) -> None:
    with progress_bar(f"Checking {run}") as show:
        result = score_factuality(
            workspace, run, kinds, model=model, limit=limit, device=device, on_progress=show
        )
    note_failures(result)


@app.command()
def draw(
    run: str,
    document_id: str,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="FILE.svg, .pdf, .png, .dot or .html")
    ],
    db: Db = None,
) -> None:
    """Draw one document's program, or write a page in which its words can be followed."""
    workspace = existing(db)
    found = inspect(workspace, run, document_id)
    drawing = program_file(run_info(workspace, run), found, output.suffix[1:].lower())
    with output_file(output) as path:
        path.write_bytes(drawing)
