"""Commands that score and draw runs."""

from pathlib import Path
from typing import Annotated

import typer

import engine
import study
from engine.errors import SumprogError
from engine.metrics.rouge import LABELS, METRICS
from engine.metrics.tables import Table
from engine.wording import counted
from study.workspace.browsing import read_output
from study.workspace.workspace import Workspace
from ui.cli.common import AsJson, Db, note, output_file, print_json

app = typer.Typer()


@app.command()
def evaluate(runs: list[str], as_json: AsJson = False, db: Db = None) -> None:
    """Score runs against their references, with ROUGE."""
    workspace = Workspace(db)
    results = {run: study.evaluate(workspace, run) for run in runs}
    for run, result in results.items():
        if result["failed"]:
            failed = counted(result["failed"], "document")
            note(f"'{run}' failed on {failed}, left out of its scores.")
    if as_json:
        print_json(results)
        return
    rows = [
        [run, *(f"{result[metric]:.2f}" for metric in METRICS), str(result["documents"])]
        for run, result in results.items()
    ]
    print(Table(["Run", *LABELS.values(), "Documents"], rows).text(), end="\n\n")
    for run, result in results.items():
        print(f"{run}: {result['signature']}")


@app.command()
def draw(
    run: str,
    document_id: str,
    output: Annotated[Path, typer.Option("--output", "-o", help="FILE.svg, .pdf, .png or .dot")],
    db: Db = None,
) -> None:
    """Draw one document's program."""
    found = read_output(Workspace(db), run, document_id)
    if found.program is None:
        raise SumprogError(f"The run '{run}' has only a summary of '{document_id}', no program.")
    drawing = engine.draw(found.program, found.document.sentences, output.suffix[1:].lower())
    with output_file(output) as path:
        path.write_bytes(drawing)
