"""Prints every speed target beside its peer, and then the time of each feature, from one run."""

import runpy
import subprocess
import sys
from pathlib import Path

SUITES = ("deriving", "densities", "checking", "course", "regression")


def duration(seconds: float) -> str:
    unit, size = ("s", 1) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
    return f"{seconds / size:.3g} {unit}"


if __name__ == "__main__":
    print("| Task | symbayes | Peer | Its time | Ratio | Target | Met |")
    print("|---|--:|---|--:|--:|--:|---|")
    for suite in SUITES:
        rows = runpy.run_path(str(Path(__file__).with_name(f"{suite}.py")))["rows"]
        for name, ours, peer, theirs, target in rows():
            ratio = theirs / ours
            cells = (
                name,
                duration(ours),
                peer,
                duration(theirs),
                f"{float(f'{ratio:.3g}'):g}",
                f"{target:.3g}",
            )
            print(f"| {' | '.join(cells)} | {'yes' if ratio >= target else 'no'} |", flush=True)
    print(flush=True)
    subprocess.run([sys.executable, Path(__file__).with_name("features.py")], check=True)
