"""The coordinator's peak memory while it stores and serves a large log, beside Buildbot's."""

import sys

from ..buildbot import NAME, buildbot
from ..farm import Farm
from ..harness import Bench, Comparison
from ..work import Script
from .log_speed import LOG_BYTES, write_build_log

COPIES_IN_A_GIGABYTE = 1_000_000_000 // LOG_BYTES


def our_peak(bench: Bench, script: Script, name: str, least_bytes: int) -> float:
    """Serves the log in each way: whole, by lines, and searched to its end."""
    with Farm(bench, script.config, name=name) as farm:
        farm.add_worker()
        log = f"/api/v1/jobs/{farm.wait(farm.submit())['id']}/log"
        if farm.site.size_of(f"{log}/download") < least_bytes:
            sys.exit("the farm served less than was printed")
        lines = farm.site.json(f"{log}/lines")["line_count"]
        farm.site.json(f"{log}/lines?first={lines // 2}")
        farm.site.json(f"{log}/search?text=absent")
        return farm.coordinator.peak_mebibytes()


def measure(bench: Bench) -> list[Comparison]:
    cat = f'cat "{write_build_log(bench)}"'
    small = Script(bench, cat, name="small")
    large = Script(bench, "\n".join([cat] * COPIES_IN_A_GIGABYTE), name="large")
    with buildbot(bench, small.command) as peer:
        peer.build()
        peer.site.size_of(f"{peer.log_path(1)}/raw")
        theirs = peer.master.peak_mebibytes()
    with_small = our_peak(bench, small, "small-farm", LOG_BYTES)
    with_large = our_peak(bench, large, "large-farm", LOG_BYTES * COPIES_IN_A_GIGABYTE)
    subject = "Coordinator's peak memory"
    return [
        Comparison(f"{subject}, 50 MB log", "MiB", with_small, NAME, theirs),
        Comparison(f"{subject}, 1 GB log", "MiB", with_large, "budget", 100, target=1),
    ]
