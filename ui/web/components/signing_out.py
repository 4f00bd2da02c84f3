"""Tells a browser's other tabs of a sign-out, since the server speaks only when a tab asks."""

import streamlit as st

# A reload meets the gate, which asks for the password and then returns to the same view.
_LISTEN = """window.signOuts ??= Object.assign(
  new BroadcastChannel("sumprog-sign-out"), { onmessage: () => location.reload() });"""
_ANNOUNCE = """window.signOuts.postMessage(""); location.replace("/");"""


def listen_for_sign_out() -> None:
    _run(_LISTEN)


def announce_sign_out() -> None:
    _run(_LISTEN + _ANNOUNCE)


def _run(script: str) -> None:
    st.html(f'<i class="unseen"></i><script>{script}</script>', unsafe_allow_javascript=True)
