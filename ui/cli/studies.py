"""`sumprog study ...`"""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from engine.errors import SumprogError
from engine.metrics.tables import Table
from engine.spreadsheets import encoding_for
from engine.validation import read_toml
from engine.wording import counted
from study.core.protocol import MAX_LINKS
from study.core.records import GRADER
from study.core.reporting.formats import FORMATS
from study.kinds.annotation.gold import make_gold_run
from study.kinds.qa.questions import import_questions
from study.kinds.simulation.power import PowerSettings, estimate_power
from study.service import lifecycle
from study.service import participants as people
from study.service.progress import study_progress
from study.service.study_report import build_report
from study.service.traces import what_erasure_leaves
from study.workspace.workspace import Workspace
from ui.cli import simulate
from ui.cli.common import AsJson, Db, Encoding, existing, note, output_file

app = typer.Typer(
    help="Create studies, hand out their links and report on them.", no_args_is_help=True
)
app.add_typer(simulate.app)

Who = Annotated[str, typer.Argument(help="A label such as P3, or a worker id.")]
WhoOrOpen = Annotated[
    str, typer.Argument(help="A label such as P3, a worker id, or 'open' for the open link.")
]
Url = Annotated[str, typer.Option(help="The app's address, as participants reach it.")]
Output = Annotated[Path | None, typer.Option("--output", "-o", help="Default: print.")]
LOCAL_URL = "http://127.0.0.1:8501"
OPEN = "open"
_POWER = PowerSettings()


@app.command()
def create(
    file: Path,
    replace: Annotated[
        bool, typer.Option("--replace", help="Revise a study that nobody has started.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Describe the study and store nothing.")
    ] = False,
    db: Db = None,
) -> None:
    """Create a study from a TOML file."""
    values = read_toml(file)
    if dry_run:
        print(lifecycle.plan_study(existing(db), values, str(file)).design)
        return
    make = lifecycle.revise_study if replace else lifecycle.create_study
    name = make(existing(db), values, str(file))
    done = "Revised" if replace else "Created"
    print(f"{done} the study '{name}'. `sumprog study links` prints its links.")


@app.command("list")
def list_studies(db: Db = None) -> None:
    """List the studies."""
    for info in lifecycle.list_studies(existing(db)):
        print(
            f"{info.name}\t{info.protocol.kind}\t{info.state}\t{', '.join(info.protocol.run_names)}"
        )


@app.command()
def protocol(name: str, db: Db = None) -> None:
    """Print a study's whole protocol, as a TOML file for `create`."""
    print(lifecycle.protocol_toml(lifecycle.stored_plan(existing(db), name).protocol), end="")


@app.command()
def links(
    name: str,
    add: Annotated[int, typer.Option(min=0, max=MAX_LINKS, help="Make N more links first.")] = 0,
    graders: Annotated[
        bool, typer.Option("--graders", help="The added links are for graders.")
    ] = False,
    url: Url = LOCAL_URL,
    db: Db = None,
) -> None:
    """Print each personal link, one a line, and then the open link if there is one."""
    if graders and not add:
        raise SumprogError("--graders says whom the new links are for. Give --add N too.")
    workspace = existing(db)
    people.add_participants(workspace, name, add, graders=graders)
    if not (found := _links(workspace, name, url)):
        is_copy = any(info.model for info in lifecycle.list_studies(workspace) if info.name == name)
        note(
            "A model needs no links."
            if is_copy
            else "The study has no links yet. Make some with --add N."
        )
    for label, link in found.items():
        print(f"{label}\t{link}")
    if for_graders := [label for label in found if label.startswith(GRADER)]:
        note(f"For graders only, who see the expected answers: {', '.join(for_graders)}.")


@app.command()
def revoke(name: str, who: WhoOrOpen, db: Db = None) -> None:
    """Stop a link from working. The answers given by it stay."""
    if who == OPEN:
        people.set_open_link(existing(db), name, wanted=False)
    else:
        people.revoke_link(existing(db), name, who)
    print(f"Revoked the link '{who}'. `sumprog study reissue` makes a new one.")


@app.command()
def reissue(name: str, who: WhoOrOpen, url: Url = LOCAL_URL, db: Db = None) -> None:
    """Print a new link in place of an old one, which stops working."""
    workspace = existing(db)
    if who == OPEN:
        people.set_open_link(workspace, name, wanted=True)
        print(f"{OPEN}\t{people.open_link(workspace, name, url)}")
        return
    label = people.reissue_link(workspace, name, who)
    [person] = [
        person for person in people.list_participants(workspace, name) if person.label == label
    ]
    print(f"{label}\t{person.link(url)}")


@app.command()
def progress(name: str, db: Db = None) -> None:
    """Show how far each participant has got."""
    rows = [
        [person.label, person.worker_id or "", person.standing, person.arm or "", person.progress]
        + [str(figure) for figure in (person.skipped, person.attention_failures, person.minutes)]
        for person in people.list_participants(existing(db), name)
    ]
    header = ["Who", "Worker id", "Status", "Arm", "Done", "Skips", "Attention failures", "Minutes"]
    print(Table(header, rows).text())
    print(study_progress(existing(db), name).text)


@app.command()
def pause(name: str, db: Db = None) -> None:
    """Ask participants to come back later."""
    lifecycle.set_state(existing(db), name, "paused")
    print(f"The study '{name}' is paused.")


@app.command()
def close(name: str, db: Db = None) -> None:
    """Take no more answers."""
    lifecycle.set_state(existing(db), name, "closed")
    print(f"The study '{name}' is closed.")


@app.command()
def reopen(name: str, db: Db = None) -> None:
    """Take answers again after a pause or a close."""
    lifecycle.set_state(existing(db), name, "open")
    print(f"The study '{name}' is open.")


@app.command()
def exclude(
    name: str, who: Who, reason: Annotated[str, typer.Option(help="It is reported.")], db: Db = None
) -> None:
    """Leave a participant out of the report, and give their place to someone else."""
    people.exclude(existing(db), name, who, reason)
    print(f"Excluded {who}. `sumprog study include` undoes that.")


@app.command()
def release(
    name: str,
    who: Annotated[list[str], typer.Argument(help="Labels such as P3, or worker ids.")],
    db: Db = None,
) -> None:
    """Free the places of workers who have returned the task or timed out. Their answers stay."""
    workspace = existing(db)
    for person in who:
        people.release(workspace, name, person)
        print(f"Freed the place of {person}. `sumprog study include` undoes that.")


@app.command()
def include(name: str, who: Who, db: Db = None) -> None:
    """Undo an exclusion or a release."""
    people.include(existing(db), name, who)
    print(f"{who} is included.")


@app.command()
def erase(
    name: str,
    who: Who,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    db: Db = None,
) -> None:
    """Delete a participant's answers, actions and worker id for good."""
    if not yes:
        typer.confirm(f"Erase all that {who} did in '{name}'?", abort=True, err=True)
    people.erase(workspace := existing(db), name, who)
    print(f"Erased {who}. {what_erasure_leaves(workspace)}")


@app.command()
def delete(
    name: str,
    with_answers: Annotated[
        bool, typer.Option("--with-answers", help="Even if people have taken part.")
    ] = False,
    db: Db = None,
) -> None:
    """Delete a study."""
    lifecycle.delete_study(existing(db), name, with_answers=with_answers)
    print(f"Deleted the study '{name}'.")


@app.command()
def report(
    name: str,
    as_json: AsJson = False,
    file_format: Annotated[
        Literal["txt", "json", "csv", "tex", "html"] | None,
        typer.Option("--format", help="Default: the ending of the output's name, else txt."),
    ] = None,
    output: Output = None,
    db: Db = None,
) -> None:
    """Print a study's results so far."""
    ending = output.suffix[1:].lower() if output else ""
    chosen = file_format or ("json" if as_json else ending or "txt")
    if chosen not in FORMATS:
        raise SumprogError(f"A report cannot be a .{chosen} file. Use: {', '.join(FORMATS)}.")
    found = build_report(existing(db), name)
    if output or chosen != "txt":
        for warning in found.warnings:
            note(f"Warning: {warning}")
    if output is None:
        sys.stdout.write(FORMATS[chosen](found))
        return
    encoding = encoding_for(chosen)
    with output_file(output) as path:
        path.write_text(FORMATS[chosen](found), encoding, newline="")


@app.command("make-run")
def make_run(name: str, run: str, db: Db = None) -> None:
    """Make a run of an annotation study's gold programs: those agreed on, and those ruled on."""
    print(f"Made the run '{run}': {make_gold_run(existing(db), name, run)}")


@app.command("import-questions")
def questions(
    path: Annotated[Path, typer.Argument(help="Rows with an id, a question and an answer.")],
    corpus: Annotated[str, typer.Option(help="The corpus that the ids belong to.")],
    source: Annotated[str | None, typer.Option(help="Who wrote them, for the methods.")] = None,
    encoding: Encoding = None,
    db: Db = None,
) -> None:
    """Import questions for question-answering studies."""
    found = import_questions(existing(db), path, corpus, source=source, encoding=encoding)
    already = f" Already there: {found.already_there}." if found.already_there else ""
    print(f"Imported {counted(found.added, 'question')} into the corpus '{corpus}'.{already}")


@app.command()
def power(
    design: Literal["paper", "controlled", "qa"] = _POWER.design,
    people: Annotated[int, typer.Option(help="In all arms together.")] = _POWER.people,
    documents: Annotated[int, typer.Option(help="In each test set.")] = _POWER.documents,
    effect: Annotated[float, typer.Option(help="In points from 0 to 100.")] = _POWER.effect,
    person_sd: Annotated[float, typer.Option(help="Of people's levels.")] = _POWER.person_sd,
    document_sd: Annotated[float, typer.Option(help="Of documents' levels.")] = _POWER.document_sd,
    person_effect_sd: Annotated[
        float, typer.Option(help="Of people's own gains.")
    ] = _POWER.person_effect_sd,
    document_effect_sd: Annotated[
        float, typer.Option(help="Of the effect, between documents.")
    ] = _POWER.document_effect_sd,
    noise_sd: Annotated[float, typer.Option(help="Of one answer's noise.")] = _POWER.noise_sd,
    studies: Annotated[int, typer.Option(help="How many to simulate.")] = _POWER.studies,
    seed: int = _POWER.seed,
) -> None:
    """Estimate, by simulation, how often a design would find an effect."""
    from tqdm import tqdm

    given = {name: value for name, value in locals().items() if name in PowerSettings.model_fields}
    settings = PowerSettings.checked(given, "The power estimate")
    with tqdm(total=2 * settings.studies, desc="Simulating", disable=None) as bar:
        found = estimate_power(settings, bar.update)
    print(found.table().text())


def _links(workspace: Workspace, name: str, url: str) -> dict[str, str]:
    everyone = sorted(people.list_participants(workspace, name), key=lambda p: p.is_grader)
    found = {
        person.label: person.link(url)
        for person in everyone
        if person.token and not person.worker_id
    }
    return found | ({OPEN: link} if (link := people.open_link(workspace, name, url)) else {})
