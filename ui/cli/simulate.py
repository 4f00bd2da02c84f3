"""`sumprog study simulate`"""

import shlex
from typing import Annotated

import typer
from tqdm import tqdm

from engine.summarizers.llm import MAX_REPLY_TOKENS
from study.core.protocol import MAX_LINKS
from study.service.models import simulating
from study.service.models.copies import ModelSettings
from study.service.participants import list_participants
from ui.cli.common import Db, existing, note

app = typer.Typer()


@app.command()
def simulate(
    name: str,
    endpoint: Annotated[str, typer.Option(metavar="URL", help="An OpenAI-compatible API.")],
    model: Annotated[str, typer.Option(metavar="NAME", help="The model's name there.")],
    participants: Annotated[
        int, typer.Option(min=1, max=MAX_LINKS, help="In all, with those of earlier calls.")
    ] = 1,
    temperature: Annotated[float, typer.Option(help="At 0, participants hardly differ.")] = 0.0,
    max_tokens: Annotated[int, typer.Option(help="The longest reply.")] = MAX_REPLY_TOKENS,
    db: Db = None,
) -> None:
    """Have a model take its own copy of a study. The same command resumes."""
    given = {"endpoint": endpoint, "model": model, "temperature": temperature}
    settings = ModelSettings.checked(given | {"max_tokens": max_tokens}, "The model")
    workspace = existing(db)
    try:
        with tqdm(desc="Answering", unit=" screens", delay=1) as bar:
            result = simulating.simulate(workspace, name, settings, participants, bar.update)
    except KeyboardInterrupt:
        note("\nStopped. Answers are saved, and the same command resumes.")
        raise typer.Exit(130) from None
    for person in list_participants(workspace, result.study):
        if failure := result.failures.get(person.label):
            note(f"{person.label} stopped at {person.progress}: {failure}")
        elif ending := result.endings.get(person.label):
            told = f"{person.progress} items, {person.skipped} skipped"
            told = told if person.consented_at else ending.lower()
            print(f"{person.label}\t{person.status}\t{told}")
    print(
        f"The answers of {model} are in the study '{result.study}'. "
        f"See: sumprog study report {shlex.quote(result.study)}"
    )
    if result.failures:
        note("The same command tries again.")
        raise typer.Exit(1)
