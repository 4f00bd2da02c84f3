"""A workspace whose methods take and return pandas DataFrames."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from tqdm import tqdm

import study
from engine.errors import SumprogError
from engine.metrics.rouge import METRICS
from engine.modules.backends.hardware import Hardware
from engine.modules.module_set import load_module_set
from engine.search.settings import DEFAULT_PRESET, PRESET_MODULES, search_settings
from engine.summarizers.catalog import NOTES, summarizer_settings
from engine.wording import counted
from study.runs.browsing import list_runs, read_run, run_info
from study.runs.exploring import inspect
from study.runs.factuality import score_factuality
from study.runs.fill import Progress
from study.runs.import_report import ImportReport
from study.runs.summarizing import summarize_corpus
from sumprog.display import Page
from sumprog.frames import STEP_COLUMNS, step_rows
from sumprog.models import Modules, module_set_or_objects
from ui.web.components.program.markup import program_file

SECONDS_BEFORE_A_BAR = 2


class Workspace(study.Workspace):
    """The corpora, runs and studies in one database: the same that the app and commands use.

    Work that was stopped goes on from where it was when the same call is made again.
    """

    def __repr__(self) -> str:
        return f"Workspace({str(self.database.path or self.database.url)!r})"

    def import_corpus(
        self, data: str | Path | pd.DataFrame, corpus: str, **options: Any
    ) -> ImportReport:
        """Add documents from a path or a DataFrame, with `study.import_corpus`'s options."""
        with _as_file(data) as (path, folder):
            return _warned(study.import_corpus(self, [path], corpus, folder=folder, **options))

    def import_run(
        self, data: str | Path | pd.DataFrame, corpus: str, run: str, **options: Any
    ) -> ImportReport:
        """Add summaries that were made elsewhere, with `study.import_run`'s options."""
        with _as_file(data) as (path, folder):
            return _warned(study.import_run(self, path, corpus, run, folder=folder, **options))

    def search(
        self,
        corpus: str,
        run: str,
        *,
        target: str | None = None,
        preset: str = DEFAULT_PRESET,
        modules: Modules | None = None,
        limit: int | None = None,
        device: str = "auto",
        **settings: Any,
    ) -> Progress:
        """Find a program for each reference, or for each summary of the run `target`.

        `modules` is a module set's name or file, or a list of module objects.
        """
        chosen = search_settings(preset, **settings)
        given = module_set_or_objects(PRESET_MODULES[preset] if modules is None else modules)
        options = {"target": target, "limit": limit, "hardware": Hardware(device=device)}
        return _followed(study.search_corpus, self, corpus, run, chosen, given, **options)

    def summarize(
        self,
        corpus: str,
        run: str,
        system: str = "joint",
        *,
        modules: str | Path | None = None,
        limit: int | None = None,
        device: str = "auto",
        **options: Any,
    ) -> Progress:
        """Summarize each document. `options` are those of `sumprog summarize`, such as `model`."""
        if not isinstance(modules, str | Path | None):
            raise SumprogError("A summarizer's run needs a module set's name or file as `modules`.")
        settings = summarizer_settings(system, **options)
        given = load_module_set(modules) if modules else None
        more = {"modules": given, "limit": limit, "hardware": Hardware(device=device)}
        return _followed(summarize_corpus, self, corpus, run, settings, **more)

    def check(self, run: str, *, limit: int | None = None, device: str = "auto") -> Progress:
        """Check a run's facts. `summaries` and `show` then have the findings."""
        return _followed(score_factuality, self, run, limit=limit, device=device)

    def runs(self) -> pd.DataFrame:
        """Return a row for each run."""
        columns = ["name", "corpus", "system", "summaries", "source"]
        rows = [[getattr(run, column) for column in columns] for run in list_runs(self)]
        return pd.DataFrame(rows, columns=columns)

    def documents(self, corpus: str) -> pd.DataFrame:
        """Return a row for each document, as `sumprog export corpus` writes it."""
        return pd.DataFrame(study.export_corpus(self, corpus))

    def summaries(self, run: str) -> pd.DataFrame:
        """Return a row for each summary, as `sumprog export run` writes it."""
        return pd.DataFrame(study.export_run(self, run))

    def steps(self, run: str) -> pd.DataFrame:
        """Return a row for each step of each program, with its texts."""
        rows = [
            {"id": output.document.id} | row
            for output in read_run(self, run)
            for row in step_rows(output.program, output.document.sentences)
        ]
        return pd.DataFrame(rows, columns=["id", *STEP_COLUMNS])

    def scores(self, *runs: str) -> pd.DataFrame:
        """Return the ROUGE of each summary of these runs, or of all: NaN with no reference."""
        rows = [
            {"run": run, "id": output.document.id} | output.scores
            for run in runs or [info.name for info in list_runs(self)]
            for output in read_run(self, run)
        ]
        return pd.DataFrame(rows, columns=["run", "id", *METRICS])

    def evaluate(self, *runs: str, **options: Any) -> pd.DataFrame:
        """Return each run's means, intervals and tests, with `study.evaluate`'s options."""
        if not runs:
            raise SumprogError("Name at least one run to evaluate.")
        results = [{"run": run} | study.evaluate(self, run, **options) for run in runs]
        return pd.json_normalize(results).set_index("run")

    def study_table(self, name: str, table: str = "answers") -> pd.DataFrame:
        """Return a study's `answers`, `participants`, `log` or `workers`."""
        rows = study.export_study(self, name, table)
        return pd.DataFrame(rows, columns=rows.columns)

    def show(self, run: str, document_id: str | int) -> Page:
        """Return one document's summary and program, which draw themselves in a notebook."""
        found = inspect(self, run, str(document_id))
        return Page(program_file(run_info(self, run), found, "html").decode())


@contextmanager
def _as_file(data: Any) -> Iterator[tuple[Path, Path | None]]:
    """A DataFrame goes through the same reader as a file, and so gets the same checks."""
    if isinstance(data, str | Path):
        yield Path(data).expanduser(), None
        return
    if not isinstance(data, pd.DataFrame):
        raise SumprogError(f"Import a path or a pandas DataFrame, not a {type(data).__name__}.")
    if data.index.name and data.index.name not in data.columns:
        data = data.reset_index()
    if repeated := list(data.columns[data.columns.duplicated()]):
        raise SumprogError(f"The DataFrame has two columns named '{repeated[0]}'.")
    with TemporaryDirectory() as folder:
        path = Path(folder, "DataFrame.jsonl")
        data.to_json(path, orient="records", lines=True, date_format="iso", default_handler=str)
        yield path, path.parent


def _warned(report: ImportReport) -> ImportReport:
    _warn(report.warnings())
    return report


def _followed(work: Callable[..., Progress], *arguments: Any, **options: Any) -> Progress:
    with tqdm(unit="doc", delay=SECONDS_BEFORE_A_BAR) as bar:

        def show(progress: Progress) -> None:
            bar.total = progress.total
            bar.set_postfix_str(progress.detail, refresh=bool(progress.detail))
            bar.update(progress.handled - bar.n)

        result = work(*arguments, **options, on_progress=show)
    for key, error in list(result.failures.items())[:1]:
        _warn([f"{counted(len(result.failures), 'document')} failed. The first, '{key}': {error}"])
    _warn(f"{counted(count, 'document')}: {NOTES[key]}" for key, count in result.notes.items())
    return result


def _warn(lines: Iterable[str]) -> None:
    if text := "\n".join(lines):
        warnings.warn(text, stacklevel=4)
