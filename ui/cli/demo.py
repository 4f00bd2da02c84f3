import typer
from tqdm import tqdm

from study.demo.building import RUNS, build_demo
from study.demo.content import PROGRAMS, demo_articles, load_demo
from study.workspace.workspace import Workspace
from ui.cli.common import Db

app = typer.Typer(help="The demo of fictional, model-written articles.", no_args_is_help=True)


@app.command()
def load(db: Db = None) -> None:
    """Add the demo's corpus, runs and studies to a workspace."""
    load_demo(Workspace(db))
    print("Loaded the demo. `sumprog list` shows what it holds.")


@app.command()
def build() -> None:
    """Make the demo's runs again, after the shipped weights or the search have changed."""
    with tqdm(desc="Building", total=len(RUNS) * len(demo_articles()), unit="summary") as bar:
        build_demo(bar.update)
    print(PROGRAMS)
