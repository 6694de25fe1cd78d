"""Jobs per second through four workers, beside Buildbot doing the same work."""

import time

from ..buildbot import NAME, Buildbot, buildbot
from ..farm import Farm
from ..harness import Bench, Comparison
from ..work import Script

WORKERS = 4
JOBS = 40
# What a farm's job does, as one step.
BY_HAND = """
git init --quiet src && git -C src fetch --quiet "$0" main
git -C src checkout --quiet --force FETCH_HEAD && git -C src clean --quiet -fdx
rm -rf out && cmake -G Ninja -S src -B out && ninja -C out
"""


def our_rate(farm: Farm, jobs: int) -> float:
    start = time.monotonic()
    for job in [farm.submit() for _ in range(jobs)]:
        farm.wait(job)
    return jobs / (time.monotonic() - start)


def their_rate(peer: Buildbot, jobs: int) -> float:
    start = time.monotonic()
    for _ in range(jobs):
        peer.submit()
    for _ in range(jobs):
        peer.wait()
    return jobs / (time.monotonic() - start)


def rates(
    bench: Bench, our_database: str | None = None, their_database: str | None = None
) -> tuple[float, float]:
    """Ours and Buildbot's. A first batch on each side makes the clones."""
    script = Script(bench, "true")
    with Farm(bench, script.config, database_url=our_database) as farm:
        for _ in range(WORKERS):
            farm.add_worker()
        our_rate(farm, WORKERS)
        ours = our_rate(farm, JOBS)
    command = ["sh", "-ec", BY_HAND, str(script.repository)]
    with buildbot(bench, command, workers=WORKERS, database_url=their_database) as peer:
        their_rate(peer, WORKERS)
        return ours, their_rate(peer, JOBS)


def measure(bench: Bench) -> list[Comparison]:
    ours, theirs = rates(bench)
    return [Comparison("Trivial jobs", "jobs/s", ours, NAME, theirs, more_is_better=True)]
