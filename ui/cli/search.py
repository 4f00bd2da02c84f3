from typing import Annotated, Literal

import typer

from engine.modules.backends.hardware import Hardware
from engine.modules.module_set import load_module_set
from engine.search.settings import (
    DEFAULT_PRESET,
    PRESET_MODULES,
    LeavesFor,
    Metric,
    search_settings,
)
from study.runs.searching import search_corpus
from ui.cli.common import Backend, Db, Device, Limit, existing
from ui.cli.progress import finish, progress_bar

app = typer.Typer()

Preset = Annotated[str, typer.Option(help=f"One of: {', '.join(PRESET_MODULES)}.")]
Modules = Annotated[
    str | None, typer.Option(help="A shipped module set or a TOML file. Default: the preset's.")
]


@app.command()
def search(
    corpus: str,
    run: Annotated[str, typer.Option(help="A name for the run.")],
    preset: Preset = DEFAULT_PRESET,
    limit: Limit = None,
    modules: Modules = None,
    target: Annotated[
        str | None,
        typer.Option(metavar="RUN", help="Explain this run's summaries instead of the references."),
    ] = None,
    backend: Backend = None,
    device: Device = "auto",
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Ray cluster to search on.")
    ] = None,
    batch_size: Annotated[int | None, typer.Option(min=1, help="Documents a batch.")] = None,
    top_k: Annotated[int | None, typer.Option(help="Eligible document sentences.")] = None,
    queue_size: Annotated[int | None, typer.Option(help="Moves tried at each height.")] = None,
    max_height: Annotated[int | None, typer.Option(help="The tallest tree.")] = None,
    candidates: Annotated[
        int | None, typer.Option(help="Candidates to choose among. A study needs 1.")
    ] = None,
    beams: Annotated[int | None, typer.Option(help="Beams for each prompt.")] = None,
    metric: Annotated[Metric | None, typer.Option(help="What the search raises.")] = None,
    leaf_metric: Annotated[Metric | None, typer.Option(help="What ranks the sentences.")] = None,
    leaves_for: Annotated[
        LeavesFor | None,
        typer.Option(help="What they are ranked against, or each sentence's sources."),
    ] = None,
    source_probability: Annotated[
        float | None, typer.Option(help="How likely a source must be, to be eligible.")
    ] = None,
    doubt_cost: Annotated[
        float | None, typer.Option(help="Points off a tree that lacks the likeliest source.")
    ] = None,
    ranking: Annotated[
        Literal["score", "bound"] | None,
        typer.Option(help="Rank moves by their inputs' score, or by the most they could reach."),
    ] = None,
    outputs_kept: Annotated[int | None, typer.Option(help="Candidates kept of a move.")] = None,
    roots_for: Annotated[
        Literal["sentence", "summary"] | None, typer.Option(help="What the trees are chosen for.")
    ] = None,
    reuse_sentences: Annotated[
        bool | None, typer.Option(help="Let a tree use a sentence twice.")
    ] = None,
    min_gain: Annotated[float | None, typer.Option(help="Points that a step must add.")] = None,
    fusion_margin: Annotated[
        float | None, typer.Option(help="Points that a fusion's second input must be able to add.")
    ] = None,
    fusion_reward: Annotated[
        float | None, typer.Option(help="Points for a tree that takes words from two sources.")
    ] = None,
    check_steps: Annotated[
        bool | None, typer.Option(help="Keep out steps that are false or broken.")
    ] = None,
    without: Annotated[list[str] | None, typer.Option(help="A module to leave out.")] = None,
    programs: Annotated[int | None, typer.Option(help="Programs to keep a document.")] = None,
    db: Db = None,
) -> None:
    """Find a program for each reference, or another run's summaries. The same command resumes.

    A setting that is not given comes from the preset.
    """
    given = {
        "top_k": top_k,
        "queue_size": queue_size,
        "max_height": max_height,
        "candidates": candidates,
        "metric": metric,
        "leaf_metric": leaf_metric,
        "leaves_for": leaves_for,
        "source_probability": source_probability,
        "doubt_cost": doubt_cost,
        "ranking": ranking,
        "outputs_kept": outputs_kept,
        "roots_for": roots_for,
        "reuse_sentences": reuse_sentences,
        "min_gain": min_gain,
        "fusion_margin": fusion_margin,
        "fusion_reward": fusion_reward,
        "check_steps": check_steps,
        "without": without,
        "programs": programs,
    }
    settings = search_settings(preset, **{k: v for k, v in given.items() if v is not None})
    module_set = load_module_set(modules or PRESET_MODULES[preset])
    if beams is not None:
        module_set = module_set.with_settings(beams=beams)
    with progress_bar("Searching") as show:
        result = search_corpus(
            existing(db),
            corpus,
            run,
            settings,
            module_set,
            target=target,
            limit=limit,
            hardware=Hardware(backend, device),
            batch_size=batch_size,
            ray=ray,
            on_progress=show,
        )
    finish(run, "programs for", result)
