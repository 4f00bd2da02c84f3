"""The demo's studies, small enough to try in a few minutes. Nobody has taken part in them."""

from study.simulation.protocol import create_study
from study.workspace.workspace import Workspace

SIMULATION = {
    "name": "demo-simulation",
    "run": "demo-top-1",
    "training_documents": 3,
    "test_documents": 2,
    "participants": 0,
}


def create_demo_studies(workspace: Workspace) -> None:
    create_study(workspace, SIMULATION)
