"""Runs the measures and prints a Markdown table. Exits with 1 if a target is missed."""

import argparse
import importlib
import os
import pkgutil
import signal
import sys
import tempfile
from pathlib import Path

from . import measures
from .harness import ROOT, Bench, Comparison, Figure


def judgement(result: Comparison) -> list[str]:
    verdict = "met" if result.met else "MISSED"
    bound = "at least" if result.more_is_better else "at most"
    return [
        f"{result.peer}: {result.theirs:.2f} {result.unit}",
        f"{result.ratio:.3g}",
        "" if result.target is None else f"{bound} {result.target:.3g}: {verdict}",
    ]


def row(result: Figure) -> str:
    cells = [result.subject, f"{result.ours:.2f} {result.unit}"]
    cells += judgement(result) if isinstance(result, Comparison) else ["", "", ""]
    return f"| {' | '.join(cells)} |"


def main() -> int:
    known = [module.name for module in pkgutil.iter_modules(measures.__path__)]
    parser = argparse.ArgumentParser(prog="tests/bench/run.sh", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="MEASURE", help=f"of: {', '.join(known)}")
    parser.add_argument("--rounds", type=int, default=5, help="runs of each side (default 5)")
    options = parser.parse_args()
    if unknown := set(options.names) - set(known):
        parser.error(f"no measure is named {min(unknown)}; choose from {', '.join(known)}")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the servers are stopped.
    program = Path(os.environ["KERNELFARM_BIN"]).resolve()
    (ROOT / "build").mkdir(exist_ok=True)
    results: list[Figure] = []
    for name in options.names or known:
        module = importlib.import_module(f"{measures.__name__}.{name}")
        # Not in /tmp, which may be memory rather than a disk.
        with tempfile.TemporaryDirectory(prefix="bench-", dir=ROOT / "build") as scratch:
            results += module.measure(Bench(program, Path(scratch), options.rounds))

    print("| Measure | kernelfarm | Against | Ratio | Target |\n| --- | --- | --- | --- | --- |")
    for result in results:
        print(row(result))
    return 0 if all(result.met for result in results if isinstance(result, Comparison)) else 1


if __name__ == "__main__":
    sys.exit(main())
