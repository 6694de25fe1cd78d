"""The resident size of a worker that waits for work, beside Buildbot's."""

import time
from collections.abc import Callable

from ..buildbot import NAME, buildbot
from ..farm import Farm
from ..harness import Bench, Comparison
from ..processes import Daemon
from ..work import Script

REST_SECONDS = 5


def sizes_at_rest(worker: Daemon, build: Callable[[], object]) -> tuple[float, float]:
    """Before its first job, and after it."""
    time.sleep(REST_SECONDS)
    fresh = worker.resident_mebibytes()
    build()
    time.sleep(REST_SECONDS)
    return fresh, worker.resident_mebibytes()


def measure(bench: Bench) -> list[Comparison]:
    script = Script(bench, "true")
    with Farm(bench, script.config) as farm:
        ours = sizes_at_rest(farm.add_worker(), lambda: farm.wait(farm.submit()))
    with buildbot(bench, script.command) as peer:
        theirs = sizes_at_rest(peer.workers[0], peer.build)
    subject = "Idle worker's memory"
    return [
        Comparison(subject, "MiB", ours[0], NAME, theirs[0], target=1 / 3),
        Comparison(f"{subject}, after a job", "MiB", ours[1], NAME, theirs[1], target=1 / 3),
    ]
