"""Trains on a run's programs: those of a search, or gold ones."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from db.repositories import names, runs
from db.repositories.steps import kept_module_set
from db.tables.runs import RunRow
from engine.corpus.document import Document
from engine.errors import SumprogError
from engine.modules.backends.hardware import Hardware
from engine.modules.executor import Executor
from engine.modules.module_set import ModuleSet, load_module_set
from engine.modules.seq2seq import load_modules
from engine.search.settings import DEFAULT_PRESET, PRESET_MODULES
from engine.summarizers.exconsumm import ExConSumm
from engine.summarizers.generator.layout import Kind
from engine.training.fitting import Schedule
from engine.training.generator import Objective, train_generator
from engine.training.lora import LoraSettings
from engine.training.pairs import Pair, pairs_from_program
from engine.training.searched import Searched
from engine.training.tuned_generator import train_tuned_generator
from study.runs.browsing import read_run
from study.runs.requests import announce_programs
from study.workspace.workspace import Workspace


def pairs_in_run(workspace: Workspace, run: str, abstractive: bool = False) -> Iterator[Pair]:
    for output in _with_programs(workspace, run):
        if output.program:
            explained = output.target or output.summary
            yield from pairs_from_program(
                output.program, output.document.sentences, explained, abstractive
            )


def train_generator_on_run(
    workspace: Workspace,
    run: str,
    kind: Kind,
    extractor: Path,
    objective: Objective,
    schedules: tuple[Schedule, Schedule],
    folder: Path,
    *,
    limit: int | None = None,
    device: str = "auto",
) -> None:
    """The workspace is only read."""
    searched, modules = _searched(workspace, run, limit)
    hardware = Hardware(device=device).resolved()
    measured = min(len(searched), objective.measured_documents)
    announce_programs(modules, measured, "Training stores none of these steps.")
    train_generator(
        searched,
        kind,
        ExConSumm.load(extractor, hardware.device),
        Executor(load_modules(modules, hardware)),
        workspace.step_store(modules.fingerprint),
        objective,
        schedules,
        folder,
        hardware.device,
    )


def train_tuned_generator_on_run(
    workspace: Workspace,
    run: str,
    kind: Kind,
    settings: LoraSettings,
    input_tokens: int,
    folder: Path,
    *,
    limit: int | None = None,
    device: str = "auto",
) -> None:
    searched, modules = _searched(workspace, run, limit)
    train_tuned_generator(searched, kind, modules.arities, settings, input_tokens, folder, device)


def _searched(
    workspace: Workspace, run: str, limit: int | None
) -> tuple[Sequence[Searched], ModuleSet]:
    """Programs that no module set made get the default one."""
    with workspace.database.read() as session:
        row = names.get(session, RunRow, run)
        fingerprint = row.fingerprint or row.settings.get("built_with")
        if fingerprint:
            modules = kept_module_set(session, fingerprint)
        else:
            modules = load_module_set(PRESET_MODULES[DEFAULT_PRESET])
    searched = [
        (_with_reference(output), (output.program, *output.alternatives))
        for output in _with_programs(workspace, run)[:limit]
        if output.program
    ]
    used = {step.module for _, found in searched for program in found for step in program.steps()}
    if unknown := used - set(modules.arities):
        raise SumprogError(
            f"The run '{run}' uses the module '{min(unknown)}', which no kept module set has."
        )
    return searched, modules


def _with_programs(workspace: Workspace, run: str) -> list[runs.Output]:
    if outputs := [output for output in read_run(workspace, run) if output.program]:
        return outputs
    raise SumprogError(
        f"The run '{run}' has no programs to learn from. Train on gold programs, or on a run of "
        "`sumprog search --candidates 1`."
    )


def _with_reference(output: runs.Output) -> Document:
    """Where a document has no reference, the sentences that its program explains stand in."""
    document = output.document
    if document.reference:
        return document
    explained = tuple(filter(None, output.target or output.summary))
    return Document(document.id, document.sentences, explained)
