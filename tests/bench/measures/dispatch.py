"""From a submission until the job's first program runs, beside Buildbot."""

import os
import shutil
import time
from collections.abc import Callable
from statistics import median

from ..buildbot import NAME, buildbot
from ..farm import Farm
from ..harness import Bench, Comparison
from ..work import NOW, Script

JOBS_PER_ROUND = 4
REST_SECONDS = 0.3


class TimedGit:
    """A `git` that notes when it starts. It is the first program of a job on either side."""

    def __init__(self, bench: Bench) -> None:
        self._jobs = bench.rounds * JOBS_PER_ROUND
        self.file = bench.scratch / "bin/git"
        self._starts = bench.scratch / "starts"
        self.file.parent.mkdir()
        note = f'echo {NOW} >> "{self._starts}"'
        self.file.write_text(f'#!/bin/bash\n{note}\nexec "{shutil.which("git")}" "$@"\n')
        self.file.chmod(0o755)

    def median_delay(self, build: Callable[[], object]) -> float:
        """In milliseconds. One more job comes first, to warm up."""
        delays = []
        for _ in range(self._jobs + 1):
            time.sleep(REST_SECONDS)
            self._starts.write_text("")
            submitted = time.time()
            build()
            delays.append(float(self._starts.read_text().split()[0]) - submitted)
        return median(delays[1:]) * 1000

    def median_delay_on(self, farm: Farm, worker_at: Farm) -> float:
        worker_at.add_worker(env={"PATH": f"{self.file.parent}:{os.environ['PATH']}"})
        return self.median_delay(lambda: farm.wait(farm.submit()))


def medians(
    bench: Bench, our_database: str | None = None, their_database: str | None = None
) -> tuple[float, float]:
    """Ours and Buildbot's, in milliseconds."""
    git = TimedGit(bench)
    with Farm(bench, Script(bench, "true").config, database_url=our_database) as farm:
        ours = git.median_delay_on(farm, worker_at=farm)
    with buildbot(bench, [str(git.file), "--version"], database_url=their_database) as peer:
        return ours, git.median_delay(peer.build)


def measure(bench: Bench) -> list[Comparison]:
    ours, theirs = medians(bench)
    return [Comparison("Submit to first step started", "ms", ours, NAME, theirs, target=0.1)]
