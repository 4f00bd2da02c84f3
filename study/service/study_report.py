"""A study's report: its kind's findings, who took part, and a methods paragraph."""

import hashlib
import json
from dataclasses import replace
from math import floor
from typing import Any

from db.tables.studies import CLOSED
from engine.metrics.significance import RESAMPLES
from engine.wording import counted
from study.core.records import ACTIVE, Records
from study.core.reporting.report import Report, not_final
from study.service import turnout
from study.service.kinds import KINDS, records_of
from study.service.models import reporting
from study.service.progress import progress_of
from study.workspace.workspace import Workspace


def build_report(workspace: Workspace, study: str) -> Report:
    records = records_of(workspace, study)
    kind, protocol = KINDS[records.study.kind], records.protocol
    found, share = kind.findings(workspace, records), progress_of(records).share
    unfinished = [*found.unfinished, *_still_to_come(records, share)]
    caveat = not_final(unfinished)
    warnings = [caveat.strip(), _closed_early(records, share), *found.warnings]
    design = kind.design(protocol, list(records.items.values()))
    digest = hashlib.sha256(json.dumps(records.study.protocol, sort_keys=True).encode())
    procedure = reporting.procedure if records.study.taken_by else turnout.procedure
    report = Report(
        study,
        records.study.kind,
        kind.title,
        protocol.primary_metric,
        found.headline,
        found.counts,
        {"final": not unfinished} | found.figures | turnout.people_figures(records),
        [replace(section, caption=caveat + section.caption) for section in found.sections]
        + turnout.people_sections(records),
        [*filter(None, warnings), *turnout.people_warnings(records)],
        " ".join([design, procedure(records), found.analysis]),
        f"{found.signature}|bootstrap:crossed,{RESAMPLES}|seed:{protocol.seed}"
        f"|protocol:{digest.hexdigest()[:12]}",
    )
    return reporting.with_models(workspace, records, report)


def study_report(workspace: Workspace, study: str) -> dict[str, Any]:
    """Return the study's report, as `sumprog study report --json` prints it."""
    return build_report(workspace, study).as_json()


def _still_to_come(records: Records[Any], share: float | None) -> list[str]:
    if records.study.state == CLOSED:
        return []
    if share is None:
        return ["the study takes any number of people, and is not closed"]
    if share < 1:
        return [f"the study is {_percent(share)} full, and is not closed"]
    working = turnout.by_status(records)[ACTIVE]
    return [f"{counted(working, 'person is', 'people are')} still working"] if working else []


def _closed_early(records: Records[Any], share: float | None) -> str:
    if records.study.state != CLOSED or share is None or share >= 1:
        return ""
    return f"The study is closed short of its plan: it is {_percent(share)} full."


def _percent(share: float) -> str:
    """Round down, so that a study with one answer to go is not called 100% full."""
    return f"{floor(round(100 * share, 9))}%"
