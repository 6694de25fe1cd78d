"""2,000 simulated workers and 100,000 past jobs, against 10 workers and no history."""

import asyncio
import json
import resource
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from statistics import median, quantiles
from typing import TypeVar

from ..crowd import ENDLESS_TRACK, Connection, Crowd, connect
from ..databases import Postgresql, Sqlite
from ..farm import Farm, commit_files
from ..harness import Bench, Comparison
from ..history import multiply_history
from ..work import milliseconds_since

T = TypeVar("T")
WORKERS = 2000
PAST_JOBS = 100_000
# Short, so that the run outlasts a lease and its grace. Workers call three times as often for it.
LEASE_SECONDS = 24
POLL_SECONDS = LEASE_SECONDS / 3
LONG_RUN_SECONDS = LEASE_SECONDS * 1.5 + 1
FULL_PAGE = 50
PROJECT = """
cmake_minimum_required(VERSION 3.20)
project(work LANGUAGES NONE)
add_custom_target(work ALL COMMAND cmake -E echo kernel > kernel.bin)
"""


@dataclass
class Figures:
    dispatch: list[float] = field(default_factory=list)  # Milliseconds, as is the next.
    job_list: list[float] = field(default_factory=list)
    leases_held: int = 0
    leases_kept: int = 0


class Trial:
    """Half of the workers hold a job throughout, while the others take short ones."""

    def __init__(self, farm: Farm, client: Connection, crowd: Crowd) -> None:
        self.farm = farm
        self.client = client
        self.crowd = crowd
        self._token = farm.token()
        self._held: list[int] = []

    async def dispatch(self, track_id: str) -> tuple[int, float]:
        """The job, and the milliseconds until a worker had it."""
        submitted = time.time()
        await self.client.call(self._token, "jobs", {"track_id": track_id})
        start = await self.crowd.starts.get()
        return start.job_id, (start.assigned_at - submitted) * 1000

    async def prepare(self) -> None:
        self._held = [
            (await self.dispatch(ENDLESS_TRACK))[0] for _ in range(self.crowd.joined // 2)
        ]
        for _ in range(FULL_PAGE):
            await self.dispatch("main")

    async def run(self, seconds: float) -> Figures:
        figures = Figures(leases_held=len(self._held))
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            await asyncio.sleep(0.05)
            figures.dispatch.append((await self.dispatch("main"))[1])
            await asyncio.sleep(0.05)
            asked = time.time()
            await self.client.call(self._token, f"jobs?limit={FULL_PAGE}")
            figures.job_list.append(milliseconds_since(asked))
        for job_id in self._held:
            job = json.loads(await self.client.call(self._token, f"jobs/{job_id}"))
            figures.leases_kept += (job["state"], job["attempt"]) == ("running", 1)
        return figures


Load = Callable[[Trial], Awaitable[T]]


async def simulate(farm: Farm, report: object, workers: int, load: Load[T]) -> T:
    crowd = Crowd(farm.site.address, farm.token("enrol"), report)
    async with asyncio.TaskGroup() as group:
        tasks = []
        for number in range(workers):
            tasks.append(group.create_task(crowd.work(f"simulated-{number}")))
            await asyncio.sleep(POLL_SECONDS / workers)  # So that their calls do not come in waves.
        while crowd.joined < workers:
            await asyncio.sleep(0.05)
        async with connect(farm.site.address) as client:
            trial = Trial(farm, client, crowd)
            await trial.prepare()
            outcome = await load(trial)
        for task in tasks:
            task.cancel()
    return outcome


def run_trial(
    bench: Bench, workers: int, past_jobs: int, load: Load[T], server: Postgresql | None = None
) -> T:
    """One real job comes first. Its report is that of all the others."""
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    commit_files(bench.scratch / "project", {"CMakeLists.txt": PROJECT})
    track = {"repository": bench.scratch / "project", "artifacts": ["*.bin"]}
    config = {"tracks": {"main": track, ENDLESS_TRACK: track}}
    flags = [f"--lease-seconds={LEASE_SECONDS}"]
    farm = Farm(bench, config, flags=flags, database_url=server.url if server else None)
    with farm:
        farm.add_worker()
        job = farm.wait(farm.submit())
    report = {key: job[key] for key in ("commit_id", "steps", "artifacts", "compiles")}
    if past_jobs:
        multiply_history(server or Sqlite(farm.data), past_jobs, workers)
    with farm:
        return asyncio.run(simulate(farm, report, workers, load))


def leases_kept(subject: str, figures: Figures) -> Comparison:
    kept, held = figures.leases_kept, figures.leases_held
    return Comparison(f"{subject}: leases kept", "jobs", kept, "held", held, 1, more_is_better=True)


def measure(bench: Bench) -> list[Comparison]:
    few = run_trial(bench.part("few"), 10, 0, lambda trial: trial.run(POLL_SECONDS))
    many = run_trial(
        bench.part("many"), WORKERS, PAST_JOBS, lambda trial: trial.run(LONG_RUN_SECONDS)
    )

    peer, results = "10 workers", []
    for name, ours, theirs in (
        ("dispatch", many.dispatch, few.dispatch),
        ("job list", many.job_list, few.job_list),
    ):
        subject = f"2,000 workers: {name}"
        worst = [quantiles(times, n=20)[-1] for times in (ours, theirs)]
        results += [
            Comparison(subject, "ms", median(ours), peer, median(theirs), target=2),
            Comparison(f"{subject}, 95th percentile", "ms", worst[0], peer, worst[1]),
        ]
    return [*results, leases_kept("2,000 workers", many)]
