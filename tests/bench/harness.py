"""What every measure is given, and what it gives back."""

import subprocess
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_megabytes: float  # Of the largest process.


@dataclass(frozen=True)
class Figure:
    subject: str
    unit: str
    ours: float


@dataclass(frozen=True)
class Comparison(Figure):
    """Our figure beside a peer's, or beside a budget."""

    peer: str
    theirs: float
    target: float | None = None  # The worst ratio that passes.
    more_is_better: bool = False

    @property
    def ratio(self) -> float:
        return self.ours / self.theirs

    @property
    def met(self) -> bool:
        if self.target is None:
            return True
        return self.ratio >= self.target if self.more_is_better else self.ratio <= self.target


def run(*command: str | Path) -> str:
    """The output of a command. Ends the benchmark if it fails."""
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


@dataclass(frozen=True)
class Bench:
    program: Path
    scratch: Path  # Empty at first, and removed afterwards.
    rounds: int

    def part(self, name: str) -> "Bench":
        """With an empty scratch folder of its own."""
        (self.scratch / name).mkdir()
        return replace(self, scratch=self.scratch / name)

    def cost_of(self, *command: str | Path) -> Cost:
        # A child of this process would start with Python's own peak, so GNU time reads it.
        report = self.scratch / "peak-kibibytes"
        start = time.monotonic()
        run("/usr/bin/time", "--format=%M", f"--output={report}", *command)
        return Cost(time.monotonic() - start, int(report.read_text()) * 1024 / 1e6)
