"""Dispatch and jobs per second on PostgreSQL, beside Buildbot on the same server."""

from ..buildbot import NAME
from ..databases import postgresql
from ..farm import Farm
from ..harness import Bench, Comparison
from ..work import Script
from .dispatch import TimedGit, medians
from .job_rate import rates


def median_across_coordinators(bench: Bench, database_url: str) -> float:
    """The client calls one of them, and the only worker waits on the other."""
    config, flags = Script(bench, "true").config, [f"--blob-store={bench.scratch / 'blobs'}"]
    with (
        Farm(bench, config, name="front", flags=flags, database_url=database_url) as front,
        Farm(bench, config, name="back", flags=flags, database_url=database_url) as back,
    ):
        return TimedGit(bench).median_delay_on(front, worker_at=back)


def measure(bench: Bench) -> list[Comparison]:
    with postgresql(bench) as server:
        new = server.another_url
        ours, theirs = medians(bench.part("dispatch"), new("our_dispatch"), new("their_dispatch"))
        across = median_across_coordinators(bench.part("across"), new("across"))
        our_rate, their_rate = rates(bench.part("rate"), new("our_rate"), new("their_rate"))
    first_step, jobs = "PostgreSQL: submit to first step started", "PostgreSQL: trivial jobs"
    return [
        Comparison(first_step, "ms", ours, NAME, theirs, target=0.2),
        Comparison(f"{first_step}, across two coordinators", "ms", across, NAME, theirs),
        Comparison(jobs, "jobs/s", our_rate, NAME, their_rate, more_is_better=True),
    ]
