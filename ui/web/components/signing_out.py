"""Tells a browser's other tabs of a sign-out, since the server speaks only when a tab asks."""

from ui.web.components.scripts import run_script

# A reload meets the gate, which asks for the password and then returns to the same view.
# The time is stored, because a tab that is still loading would miss a message.
_LISTEN = """(window.onstorage = () => {
  const signedOut = Number(localStorage.getItem("sumprog-signed-out"));
  if (signedOut > performance.timeOrigin && Date.now() >= signedOut) location.reload();
})();"""
_ANNOUNCE = """localStorage.setItem("sumprog-signed-out", Date.now()); location.replace("/");"""


def listen_for_sign_out() -> None:
    run_script(_LISTEN)


def announce_sign_out() -> None:
    run_script(_ANNOUNCE)
