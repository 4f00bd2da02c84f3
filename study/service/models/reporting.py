"""What reports say about models: whose answers a copy holds, and how they agree with people's."""

from dataclasses import asdict, replace
from typing import Any

from engine.metrics.tables import Table
from engine.wording import counted
from study.core.agreement import format_coefficient
from study.core.comparison import Comparison, Likeness, compare
from study.core.records import CHECK, SCREENED_OUT, Records
from study.core.reporting.report import Report, Section
from study.service import turnout
from study.service.kinds import KINDS, records_of
from study.service.models.copies import copies_of, original_of
from study.workspace.workspace import Workspace

_HEADER = ["Measure", "Items", "Model with people", "Kappa", "Among people", "Kappa among people"]
_HOW = (
    "Agreement runs from 0 to 1. It is the mean over every pair of answers to an item that the "
    "model and a person both answered, and kappa is Cohen's over those pairs."
)


def with_models(workspace: Workspace, records: Records[Any], report: Report) -> Report:
    """Label a model's report as one, and give either side's its agreement with the other."""
    with workspace.database.read() as session:
        original, copies = original_of(session, records.study), copies_of(session, records.study)
    sides = [(records, records_of(workspace, copy.name)) for copy in copies]
    if records.study.taken_by:
        report = _as_a_models(records, report)
        sides = [(records_of(workspace, original.name), records)] if original else []
    figures, sections = [], []
    for people, model in sides:
        found, name = _compared(people, model), model_of(model)
        agreed = {measure: asdict(each) for measure, each in found.items()}
        figures.append({"study": model.study.name, "model": name, "agreement": agreed})
        sections.append(_section(people, model, found))
    figured = report.figures | {"models": figures}
    return replace(report, figures=figured, sections=report.sections + sections)


def model_of(records: Records[Any]) -> str:
    return str((records.study.taken_by or {})["model"])


def procedure(records: Records[Any]) -> str:
    """Return what stands in a model's methods in place of what people did."""
    taken_by, statuses = records.study.taken_by or {}, turnout.by_status(records)
    fates = ", ".join(f"{count:,} {status}" for status, count in statuses.items() if count)
    skips = sum(bool(task.skip_reason) for _, task, _ in records.responses())
    told = (
        f"No person took part: each participant was the model {model_of(records)}, at temperature "
        f"{taken_by['temperature']:g}, in a copy of the study “{taken_by['study']}”. "
        f"{counted(len(records.started), 'participant')} started{f' ({fates})' * bool(fates)}. "
        "It read each screen as text, after the instructions, feedback and examples that it had "
        "been shown, and without its earlier answers. "
        f"It skipped {counted(skips, 'item')} for want of a usable reply."
    )
    if getattr(records.protocol, "show_outputs", False):
        told += " It wrote each program whole, so unlike a person it saw no module's output."
    return told


def _as_a_models(records: Records[Any], report: Report) -> Report:
    model = model_of(records)
    whose = f"Answers of the model {model}, not of people."
    warnings = [
        f"{whose} Participants that are one model are not independent, so no interval or test "
        "here says how people would vary."
    ]
    if failed := turnout.by_status(records)[SCREENED_OUT]:
        warnings.append(f"{counted(failed, 'participant')} failed the {CHECK} check and stopped.")
    return replace(
        report,
        kind_title=f"{report.kind_title}, taken by a model",
        headline=f"Model {model}: {report.headline}",
        figures={"model": model} | report.figures,
        sections=[
            replace(section, caption=f"{whose} {section.caption}".strip())
            for section in report.sections
        ],
        warnings=warnings + report.warnings,
    )


def _compared(people: Records[Any], model: Records[Any]) -> dict[str, Comparison]:
    if (for_models := KINDS[people.study.kind].for_models) is None:
        return {}
    measures = zip(for_models.measures(people), for_models.measures(model), strict=True)
    return {theirs.name: compare(theirs, its) for theirs, its in measures}


def _section(people: Records[Any], model: Records[Any], found: dict[str, Comparison]) -> Section:
    def cells(likeness: Likeness) -> list[str]:
        kappa = "n/a" if likeness.kappa is None else format_coefficient(likeness.kappa)
        return [format_coefficient(likeness.mean), kappa]

    rows = [
        [name, str(each.items), *cells(each.model_with_people), *cells(each.among_people)]
        for name, each in found.items()
    ]
    caption = (
        f"The model's answers are in the study “{model.study.name}” and people's in "
        f"“{people.study.name}”. Only this table uses both. {_HOW}"
    )
    title = f"Agreement of people with the model of “{model.study.name}”"
    return Section(title, caption, Table(_HEADER, rows))
