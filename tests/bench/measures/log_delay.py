"""From a line being printed until a reader of the API has it, beside Buildbot."""

import re
from collections.abc import Iterator
from itertools import islice
from statistics import median

from ..buildbot import NAME, Buildbot, buildbot, messages_in
from ..farm import Farm
from ..harness import Bench, Comparison
from ..work import NOW, Script, milliseconds_since

LINES = 150
TICKER = f"for _ in $(seq {LINES}); do echo printed at {NOW}; sleep 0.1; done"


def follow_ours(farm: Farm) -> Iterator[str]:
    """By long poll, as `job log --follow` does."""
    job, offset = farm.submit(), 0
    while True:
        with farm.site.open(f"/api/v1/jobs/{job}/log?offset={offset}&wait=20") as response:
            piece = response.read()
        offset += len(piece)
        yield piece.decode()
        if response.headers["x-job-state"] not in ("queued", "running"):
            return


def follow_theirs(peer: Buildbot) -> Iterator[str]:
    """Fetches the new lines whenever an event tells of some, as Buildbot's own page does."""
    with peer.site.open("/sse/listen/logs/*/append") as events:
        peer.submit()
        offset = 0
        for log in messages_in(events):
            if log["num_lines"] <= offset:
                continue
            chunks = peer.site.json(f"{peer.log_path(1)}/contents?offset={offset}")["logchunks"]
            piece = "".join(chunk["content"] for chunk in chunks)
            offset += piece.count("\n")
            yield piece


def median_delay(pieces: Iterator[str]) -> float:
    stamps = (stamp for piece in pieces for stamp in re.findall(r"printed at ([0-9.]+)\n", piece))
    return median(milliseconds_since(float(stamp)) for stamp in islice(stamps, LINES))


def measure(bench: Bench) -> list[Comparison]:
    script = Script(bench, TICKER)
    with Farm(bench, script.config) as farm:
        farm.add_worker()
        ours = median_delay(follow_ours(farm))
    with buildbot(bench, script.command) as peer:
        theirs = median_delay(follow_theirs(peer))
    return [Comparison("Printed line to reader", "ms", ours, NAME, theirs, target=0.05)]
