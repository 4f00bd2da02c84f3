import pytest

from engine.modules.guards import GUARDS

ONE = ["Mayor Ana Ruiz said that 1,200 homes lost power."]
TWO = ["The bridge closed on Monday.", "The bridge had cracks."]


@pytest.mark.parametrize(
    ("guard", "inputs", "passes", "fails"),
    [
        ("shorter", ONE, "Homes lost power.", ONE[0]),
        ("keeps-word-order", ONE, "Ruiz said homes lost power.", "Homes lost power, Ruiz said."),
        ("keeps-word-order", ONE, "Homes lost power.", "Homes lose power."),
        ("differs", ONE, "Homes lose power.", ONE[0].upper().rstrip(".")),
        ("uses-every-input", TWO, "The cracked bridge closed.", "The bridge had closed."),
        ("invents-nothing", ONE, "Some 1,200 homes are dark.", "Some 200 homes are dark."),
        ("invents-nothing", ONE, "Officials and Ruiz spoke.", "Ruiz and Lee spoke."),
        ("invents-nothing", ONE, "The Ruiz homes lost power.", "Maria Ruiz spoke."),
        ("one-sentence", ONE, "Gov. Ruiz spoke.", "Ruiz spoke. Homes lost power."),
        ("one-sentence", ONE, "Yes.", "..."),
    ],
)
def test_guard(guard, inputs, passes, fails):
    assert GUARDS[guard](inputs, passes)
    assert not GUARDS[guard](inputs, fails)
