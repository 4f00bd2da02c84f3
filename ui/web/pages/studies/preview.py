"""A researcher's walk through a study, as a participant would see it."""

import streamlit as st

from study.service.lifecycle import Plan
from study.service.preview import Preview
from ui.web.components.task.view import show_path

KEY = "study-preview"
HEIGHT_PIXELS = 56


def begin(plan: Plan) -> None:
    st.session_state[KEY] = preview = Preview(plan)
    preview.restart(next(iter(preview.arms), None))


def render_if_open() -> bool:
    preview: Preview | None = st.session_state.get(KEY)
    if preview is None:
        return False
    with st.container(key="participant"):
        with st.container(horizontal=True, vertical_alignment="center", key="preview-bar"):
            hidden = " Module outputs are not shown in a preview." if preview.hides_outputs else ""
            of_arm = f" of the {preview.arm} arm" if preview.arm else ""
            st.markdown(f"**Preview{of_arm}.** Nothing is stored.{hidden}", width="stretch")
            for arm in preview.arms or [""]:
                label = f"Restart in the {arm} arm" if arm else "Restart"
                st.button(label, on_click=preview.restart, args=(arm,))
            st.button("Next screen", on_click=preview.pass_over)
            st.button("End preview", type="primary", on_click=_end)
        show_path(preview.workspace, preview.participant, HEIGHT_PIXELS)
    return True


def _end() -> None:
    if preview := st.session_state.pop(KEY, None):
        preview.close()
