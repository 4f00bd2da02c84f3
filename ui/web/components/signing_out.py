"""Tells a browser's other tabs of a sign-out, since the server speaks only when a tab asks."""

import streamlit as st

# A reload meets the gate, which asks for the password and then returns to the same view.
# The time is stored, because a tab that is still loading would miss a message.
_LISTEN = """(window.onstorage = () => {
  const signedOut = Number(localStorage.getItem("sumprog-signed-out"));
  if (signedOut > performance.timeOrigin && Date.now() >= signedOut) location.reload();
})();"""
_ANNOUNCE = """localStorage.setItem("sumprog-signed-out", Date.now()); location.replace("/");"""


def listen_for_sign_out() -> None:
    _run(_LISTEN)


def announce_sign_out() -> None:
    _run(_ANNOUNCE)


def _run(script: str) -> None:
    st.html(f'<i class="unseen"></i><script>{script}</script>', unsafe_allow_javascript=True)
