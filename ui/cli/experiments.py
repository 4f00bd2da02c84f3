from typing import Annotated, Literal

import typer
from tqdm import tqdm

from engine.errors import SumprogError
from engine.metrics.significance import small_sample_warning
from engine.modules.backends.hardware import Hardware
from engine.modules.module_set import load_module_set
from engine.search.settings import PRESET_MODULES, search_settings
from engine.summarizers.catalog import DEFAULT_HUB_MODEL
from engine.wording import counted
from study.experiments.lab import Lab
from study.experiments.paper_tables import TABLES
from ui.cli.common import Backend, Db, Device, existing, note, print_json
from ui.cli.search import Modules, Preset

app = typer.Typer()


@app.command()
def experiment(
    table: Literal[
        "table1", "table3", "table5", "table6", "table7", "table8", "table10", "table11"
    ],
    corpus: str,
    limit: Annotated[int, typer.Option(min=1, help="Use the first N documents.")] = 1000,
    preset: Preset = "paper",
    modules: Modules = None,
    file_format: Annotated[Literal["text", "json", "latex"], typer.Option("--format")] = "text",
    oracle: Annotated[bool, typer.Option(help="Include the rows of BART and its oracle.")] = True,
    oracle_model: Annotated[str, typer.Option(help="The model of those rows.")] = DEFAULT_HUB_MODEL,
    generator: Annotated[
        str | None,
        typer.Option(help="A joint generator from `sumprog train`, for tables 3 and 11."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    backend: Backend = None,
    device: Device = "auto",
    db: Db = None,
) -> None:
    """Run one of the paper's experiments. The same command resumes.

    table1 has baselines and ablations; table3, the generators; table5, tree shapes; table6, k,
    queue, height and decoding; table7, the metric that is raised; table8, the metric that picks
    leaves; table10 and table11, the search and the generator on XSum.
    """
    if generator and table not in ("table3", "table11"):
        raise SumprogError("Only table3 and table11 take --generator.")
    settings = search_settings(preset)
    module_set = load_module_set(modules or PRESET_MODULES[preset])
    hardware = Hardware(backend, device).resolved()
    with tqdm(desc="Summaries", unit="", delay=1) as bar:
        lab = Lab(
            existing(db),
            corpus,
            limit,
            settings,
            module_set,
            hardware,
            oracle_model if oracle else None,
            seed,
            bar.update,
            generator,
        )
        result = TABLES[table](lab)
    for warning in lab.notes:
        note(warning)
    signature = f"{result.signature}|preset:{preset}"
    signature += f"|generator:{generator}" if generator else ""
    footer = f"{counted(result.documents, 'document')}, with 95% intervals. {signature}"
    warning = small_sample_warning(result.documents)
    footer = f"{warning} {footer}".strip()
    if file_format == "json":
        found = {"rows": result.rows, "documents": result.documents, "signature": signature}
        print_json(found | ({"warning": warning} if warning else {}))
    elif file_format == "latex":
        print(f"% {footer}\n{result.table.latex()}")
    else:
        print(f"{result.table.text()}\n\n{footer}")
