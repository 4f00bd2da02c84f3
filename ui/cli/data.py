"""Commands that bring data in and out."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

import study
from engine.wording import counted
from study.workspace.browsing import list_corpora, list_runs
from study.workspace.exporting import write_records
from study.workspace.importing import ImportReport
from study.workspace.workspace import Workspace
from ui.cli.common import Db, Encoding, Limit, note, output_file

app = typer.Typer()

EXPORTS = {"corpus": study.export_corpus, "run": study.export_run, "study": study.export_study}


@app.command("import")
def import_corpus(
    paths: Annotated[list[Path], typer.Argument(help="JSON Lines, CSV or TSV, gzipped or not.")],
    corpus: Annotated[str, typer.Option(help="The corpus to create or add to.")],
    limit: Limit = None,
    document_column: Annotated[str | None, typer.Option(help="The documents' column.")] = None,
    summary_column: Annotated[str | None, typer.Option(help="The references' column.")] = None,
    encoding: Encoding = None,
    db: Db = None,
) -> None:
    """Import documents, with or without reference summaries."""
    report = study.import_corpus(
        Workspace(db),
        paths,
        corpus,
        limit=limit,
        document_column=document_column,
        summary_column=summary_column,
        encoding=encoding,
    )
    _show(report, f"{counted(report.added, 'document')} into the corpus '{corpus}'")


@app.command("import-run")
def import_run(
    path: Annotated[Path, typer.Argument(help="Rows with an id, and a summary or a program.")],
    corpus: Annotated[str, typer.Option(help="The corpus that was summarised.")],
    run: Annotated[str, typer.Option(help="A name for the run.")],
    encoding: Encoding = None,
    db: Db = None,
) -> None:
    """Import programs or plain summaries that were made elsewhere."""
    report = study.import_run(Workspace(db), path, corpus, run, encoding=encoding)
    _show(report, f"{counted(report.added, 'summary', 'summaries')} into the run '{run}'")


@app.command("list")
def list_contents(db: Db = None) -> None:
    """List the workspace's corpora and runs."""
    workspace = Workspace(db)
    note(f"Workspace: {workspace.database.path or workspace.database.url}")
    for name, count in list_corpora(workspace).items():
        print(f"corpus\t{name}\t{count} documents")
    for run in list_runs(workspace):
        print(f"run\t{run.name}\t{run.summaries} summaries of {run.corpus} ({run.system})")


@app.command()
def export(
    kind: Literal["corpus", "run", "study"],
    name: str,
    file_format: Annotated[
        Literal["jsonl", "csv"] | None,
        typer.Option("--format", help="Default: csv if the output's name ends so, else jsonl."),
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Default: print.")] = None,
    db: Db = None,
) -> None:
    """Export a corpus, a run or a study's answers."""
    records = EXPORTS[kind](Workspace(db), name)
    if output is None:
        write_records(records, sys.stdout, file_format or "jsonl")
        return
    chosen = file_format or ("csv" if output.suffix.lower() == ".csv" else "jsonl")
    # Excel reads a CSV file as UTF-8 only if it has a byte-order mark.
    encoding = "utf-8-sig" if chosen == "csv" else "utf-8"
    with output_file(output) as path, path.open("w", encoding=encoding, newline="") as file:
        write_records(records, file, chosen)


def _show(report: ImportReport, what: str) -> None:
    for place in report.skipped:
        note(f"Skipped {place}: it has no text.")
    already = f" Already there: {report.already_there}." if report.already_there else ""
    print(f"Imported {what}.{already}")
