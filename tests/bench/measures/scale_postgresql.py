"""The load of `scale` on PostgreSQL, and the CPU time that each kind of call costs there."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from statistics import median

from ..databases import postgresql
from ..harness import Bench, Figure
from .scale import LONG_RUN_SECONDS, PAST_JOBS, POLL_SECONDS, WORKERS, Trial, leases_kept, run_trial

SHORT_JOBS = 300
LOG_PIECES = 2000
LOG_PIECE = "A line of a build's log, of which a piece holds some.\n" * 20


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu_seconds: dict[str, float]  # By server.

    def cores(self, server: str) -> float:
        return self.cpu_seconds[server] / self.seconds

    def beyond(self, background: "Usage") -> dict[str, float]:
        return {
            server: used - background.cores(server) * self.seconds
            for server, used in self.cpu_seconds.items()
        }


@dataclass(frozen=True)
class Meter:
    clocks: Mapping[str, Callable[[], float]]  # Each server's CPU time so far.

    async def during(self, work: Callable[[], Awaitable[object]], times: int = 1) -> Usage:
        start = time.monotonic()
        before = {server: clock() for server, clock in self.clocks.items()}
        for _ in range(times):
            await work()
        used = {server: clock() - before[server] for server, clock in self.clocks.items()}
        return Usage(time.monotonic() - start, used)


def costs_of_one(call: str, cpu_seconds: Mapping[str, float], calls: int) -> list[Figure]:
    return [
        Figure(f"PostgreSQL: the {server}'s CPU time for {call}", "ms", used / calls * 1000)
        for server, used in cpu_seconds.items()
    ]


async def costs(trial: Trial, meter: Meter) -> list[Figure]:
    """Syncs never cease, so they are measured alone first, and then taken off the others."""
    earlier_syncs = trial.crowd.syncs
    quiet = await meter.during(lambda: asyncio.sleep(POLL_SECONDS))
    syncs = trial.crowd.syncs - earlier_syncs
    jobs = await meter.during(lambda: trial.dispatch("main"), SHORT_JOBS)
    logs = await meter.during(lambda: trial.crowd.append_log(trial.client, LOG_PIECE), LOG_PIECES)
    return [
        *costs_of_one("a worker's sync", quiet.cpu_seconds, syncs),
        *costs_of_one("a job", jobs.beyond(quiet), SHORT_JOBS),
        *costs_of_one("a piece of a log", logs.beyond(quiet), LOG_PIECES),
    ]


def measure(bench: Bench) -> list[Figure]:
    async def load(trial: Trial) -> list[Figure]:
        clocks = {"coordinator": trial.farm.coordinator.cpu_seconds, "database": server.cpu_seconds}
        results = await costs(trial, Meter(clocks))
        figures = await trial.run(LONG_RUN_SECONDS)
        subject = "PostgreSQL, 2,000 workers"
        return [
            Figure(f"{subject}: dispatch", "ms", median(figures.dispatch)),
            Figure(f"{subject}: job list", "ms", median(figures.job_list)),
            leases_kept(subject, figures),
            *results,
        ]

    with postgresql(bench) as server:
        return run_trial(bench, WORKERS, PAST_JOBS, load, server)
