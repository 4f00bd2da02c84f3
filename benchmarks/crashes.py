"""Runs the tests' trial of crashes for many rounds, and counts what was lost.

python -m benchmarks.crashes [--rounds 1000] [--seed 0]
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.rig.crashes import FAULTS, Trial
from tests.rig.forks import preload


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    preload()
    with TemporaryDirectory() as folder:
        counts = Trial(Path(folder), options.rounds, options.seed).run()
    for name, count in counts.items():
        print(f"{count:>7,} {name}")
    sys.exit(any(counts[fault] for fault in FAULTS))


if __name__ == "__main__":
    main()
