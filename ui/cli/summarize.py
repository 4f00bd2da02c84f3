from typing import Annotated, Literal

import typer

from engine.modules.backends.hardware import Hardware
from engine.modules.module_set import load_module_set
from engine.summarizers.catalog import ALL_SYSTEMS, DRAFTS, NOTES, summarizer_settings
from engine.summarizers.llm import MAX_REPLY_TOKENS
from engine.wording import counted
from study.runs.summarizing import summarize_corpus
from ui.cli.common import Backend, Db, Device, Limit, existing, note
from ui.cli.progress import finish, progress_bar

app = typer.Typer()


@app.command()
def summarize(
    corpus: str,
    run: Annotated[str, typer.Option(help="A name for the run.")],
    system: Annotated[str, typer.Option(help=f"One of: {', '.join(ALL_SYSTEMS)}.")],
    limit: Limit = None,
    model: Annotated[
        str | None,
        typer.Option(help="A folder from `sumprog train`, a seq2seq checkpoint, or an LLM's name."),
    ] = None,
    endpoint: Annotated[
        str | None,
        typer.Option(metavar="URL", help="An OpenAI-compatible API, for llm and llm-program."),
    ] = None,
    temperature: Annotated[float | None, typer.Option(help="The LLM's. Default: 0.")] = None,
    max_tokens: Annotated[
        int | None, typer.Option(help=f"The LLM's longest reply. Default: {MAX_REPLY_TOKENS}.")
    ] = None,
    extracts: Annotated[
        str | None, typer.Option(metavar="RUN", help="An extractive run, in place of ExConSumm.")
    ] = None,
    drafts: Annotated[
        int | None,
        typer.Option(
            help=f"Programs that a generator drafts, to keep their best trees. Default: {DRAFTS} "
            "for the shipped joint or with --ranker, else 1."
        ),
    ] = None,
    ranker: Annotated[
        str | None, typer.Option(help="A folder from `train ranker`, to choose among drafts.")
    ] = None,
    sentences: Annotated[
        int | None, typer.Option(help="How many lead takes, or an oracle or LLM may. Default: 3.")
    ] = None,
    form: Annotated[
        Literal["joint", "extract-and-build"] | None,
        typer.Option(help="Whether random-sp draws from all sentences or the extracted ones."),
    ] = None,
    seed: Annotated[int | None, typer.Option(help="The seed of random-sp.")] = None,
    modules: Annotated[
        str | None, typer.Option(help="The module set that executes the programs.")
    ] = None,
    backend: Backend = None,
    device: Device = "auto",
    db: Db = None,
) -> None:
    """Summarize each document with a model, a baseline or an oracle. The same command resumes."""
    settings = summarizer_settings(
        system,
        model=model,
        extracts=extracts,
        drafts=drafts,
        ranker=ranker,
        sentences=sentences,
        form=form,
        seed=seed,
        endpoint=endpoint,
        temperature=temperature,
        max_tokens=max_tokens,
    )
    with progress_bar("Summarizing") as show:
        result = summarize_corpus(
            existing(db),
            corpus,
            run,
            settings,
            modules=load_module_set(modules) if modules else None,
            limit=limit,
            hardware=Hardware(backend, device),
            on_progress=show,
        )
    for key, count in sorted(result.notes.items()):
        note(f"{counted(count, 'document')}: {NOTES[key]}")
    finish(run, "summaries of", result)
