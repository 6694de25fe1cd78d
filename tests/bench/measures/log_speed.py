"""How fast a printed log is stored for good, beside Buildbot."""

import re
import sys
import time
from pathlib import Path
from statistics import median

from ..buildbot import NAME, buildbot
from ..farm import Farm
from ..harness import Bench, Comparison, run
from ..web import Site
from ..work import NOW, Script, input_folder
from .diagnose import mixed, write_log

LOG_BYTES = 50_000_000


def write_build_log(bench: Bench) -> Path:
    file = input_folder(bench) / "build.log"
    write_log(file, mixed, LOG_BYTES)
    run("sync", file)
    return file


def megabytes_per_second(site: Site, path: str, printed: Path) -> float:
    """From the first byte printed until now, when the job has just ended."""
    ended = time.time()
    with site.open(path) as download:
        stored = download.read()
    began = re.search(rb"began at ([0-9.]+)\n", stored)
    text = printed.read_bytes()
    if not began or not stored.startswith(text, began.end()):
        sys.exit(f"{path} is not the log that was printed")
    return len(text) / 1e6 / (ended - float(began[1]))


def measure(bench: Bench) -> list[Comparison]:
    log = write_build_log(bench)
    script = Script(bench, f'echo began at {NOW}; cat "{log}"')
    speeds = []
    with Farm(bench, script.config) as farm:
        farm.add_worker()
        for _ in range(bench.rounds):
            job = farm.wait(farm.submit())
            speeds.append(megabytes_per_second(farm.site, f"/api/v1/jobs/{job['id']}/log", log))
    with buildbot(bench, script.command) as peer:
        peer.build()
        theirs = megabytes_per_second(peer.site, f"{peer.log_path(1)}/raw", log)
    subject, ours = "Log stored durably", median(speeds)
    return [Comparison(subject, "MB/s", ours, NAME, theirs, target=20, more_is_better=True)]
