"""What every generator knows of the programs that it was trained on."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from engine.errors import ModelError
from engine.program.tree import Program, height
from engine.validation import Settings

Kind = Literal["joint", "extract-and-build"]

# The key under which a seq2seq generator's adapter holds its layout.
TUNED_GENERATOR = "seq2seq-generator"


class ProgramLimits(Settings):
    kind: Kind
    arities: dict[str, int]
    max_height: int
    max_trees: int

    def check_fits(self, system: str, arities: Mapping[str, int]) -> None:
        if system != self.kind:
            raise ModelError(f"This generator was trained for --system {self.kind}.")
        for name, arity in self.arities.items():
            if arities.get(name) != arity:
                raise ModelError(
                    f"This generator uses the module '{name}', which the module set lacks. "
                    "Train one on a search with these modules."
                )


def limits_of(
    programs: Sequence[Program], kind: Kind, arities: Mapping[str, int]
) -> dict[str, Any]:
    """Return the fields of the tightest `ProgramLimits` that hold all of `programs`."""
    used = {step.module for program in programs for step in program.steps()}
    return {
        "kind": kind,
        "arities": {name: arity for name, arity in arities.items() if name in used},
        "max_height": max(height(tree) for program in programs for tree in program.trees),
        "max_trees": max(len(program.trees) for program in programs),
    }
