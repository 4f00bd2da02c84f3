"""Workspaces and studies. These names are public; every module inside the package is private."""

from study.conduct.exports import export_study
from study.conduct.lifecycle import create_study
from study.reporting.study_report import study_report
from study.workspace.evaluation import evaluate
from study.workspace.exporting import export_corpus, export_run
from study.workspace.importing import import_corpus, import_run
from study.workspace.searching import search_corpus
from study.workspace.workspace import Workspace

__all__ = [
    "Workspace",
    "create_study",
    "evaluate",
    "export_corpus",
    "export_run",
    "export_study",
    "import_corpus",
    "import_run",
    "search_corpus",
    "study_report",
]
