import streamlit as st


def run_script(script: str) -> None:
    """Run our own JavaScript in the page, where it takes no room."""
    st.html(f'<i class="unseen"></i><script>{script}</script>', unsafe_allow_javascript=True)
