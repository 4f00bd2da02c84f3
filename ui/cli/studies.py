from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from engine.validation import read_toml
from study.participants import add_participants, list_participants
from study.simulation.protocol import create_study
from study.simulation.report import report_table, simulation_report
from study.workspace.workspace import Workspace
from ui.cli.common import AsJson, Db, note, print_json

app = typer.Typer(
    help="Create studies, hand out their links and report on them.", no_args_is_help=True
)


@app.command()
def create(file: Path, db: Db = None) -> None:
    """Create a study from a TOML file."""
    name = create_study(Workspace(db), read_toml(file), str(file))
    print(f"Created the study '{name}'. `sumprog study links` prints its links.")


@app.command()
def links(
    name: str,
    add: Annotated[int, typer.Option(min=0, max=1000, help="Make N more links first.")] = 0,
    url: Annotated[str, typer.Option(help="The app's address.")] = "http://127.0.0.1:8501",
    db: Db = None,
) -> None:
    """Print each participant's link, one a line."""
    workspace = Workspace(db)
    add_participants(workspace, name, add)
    participants = list_participants(workspace, name)
    if not participants:
        note("The study has no links yet. Make some with --add N.")
    for participant in participants:
        print(f"{participant.label}\t{participant.link(url)}")


@app.command()
def report(name: str, as_json: AsJson = False, db: Db = None) -> None:
    """Print a study's results so far."""
    found = simulation_report(Workspace(db), name)
    for warning in found.warnings:
        note(f"Warning: {warning}")
    if as_json:
        print_json(asdict(found))
        return
    print(
        f"{found.answers} answer(s), {found.pending} pending; {found.pairs} pair(s) from "
        f"{found.participants} participant(s) on {found.documents} document(s)."
    )
    if found.pairs:
        print(f"\n{report_table(found).text()}\n\n{found.signature}")
