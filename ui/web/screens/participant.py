"""What a participant's or a grader's link opens."""

import streamlit as st

from study.participants import LINK_PARAMETER, WORKER_PARAMETERS, participant_with
from ui.web.resources import current_workspace
from ui.web.studies.path import show_path


def is_requested() -> bool:
    """Personal links, graders' links and the open link all have this parameter."""
    return LINK_PARAMETER in st.query_params


def render() -> None:
    workspace, query = current_workspace(), st.query_params.to_dict()
    worker_id = next((query[name] for name in WORKER_PARAMETERS if query.get(name)), "")
    with st.container(key="participant"):
        show_path(workspace, participant_with(workspace, query[LINK_PARAMETER], worker_id))
