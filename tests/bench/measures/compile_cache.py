"""Four kernels, all cached and none cached, against plain cmake and ninja, ccache and sccache."""

import os
import shutil
import time
from pathlib import Path
from statistics import median

from ..farm import Farm
from ..harness import Bench, Comparison, run
from ..kernels import KERNEL_SECONDS, Kernels, make_kernels, seconds_of_job

CORES = min(len(os.sched_getaffinity(0)), 4)
PLAIN = "cmake and ninja"
# The targets are for kernels at least as long as Cycles' shortest.
HAS_TARGETS = KERNEL_SECONDS >= 150


def seconds_of_build(kernels: Kernels, build: Path, env: list[str], peer: str = "") -> float:
    shutil.rmtree(build, ignore_errors=True)
    options = [f"-DCUDA_TOOLKIT_ROOT_DIR={kernels.cuda}", f"-DPEER={peer}"]
    start = time.monotonic()
    run("cmake", "-G", "Ninja", "-S", kernels.repository, "-B", build, *options)
    run("env", *env, "ninja", "-C", build, f"-j{CORES}")
    return time.monotonic() - start


def cold_and_warm(kernels: Kernels, folder: Path, peer: str) -> tuple[float, float]:
    shutil.rmtree(folder / "peer-cache", ignore_errors=True)
    env = [f"{name}={folder / 'peer-cache'}" for name in ("CCACHE_DIR", "SCCACHE_DIR")]
    env.append(f"SCCACHE_SERVER_UDS={folder / 'sccache.socket'}")
    if peer == "sccache":
        # Two compiles at once would each start a server, and one would be left behind.
        run("env", *env, "sccache", "--start-server")
    try:
        cold, warm = (seconds_of_build(kernels, folder / "build", env, peer) for _ in range(2))
    finally:
        if peer == "sccache":
            run("env", *env, "sccache", "--stop-server")
    return cold, warm


def on_a_new_worker(farm: Farm, **request: object) -> float:
    """The worker has its SDK, but no clone and no cache of its own."""
    for name in ("cache", "work"):
        shutil.rmtree(farm.folder / "worker-1" / name, ignore_errors=True)
    with farm:
        farm.add_worker(f"--cores={CORES}")
        return seconds_of_job(farm, **request)


def measure(bench: Bench) -> list[Comparison]:
    kernels = make_kernels(bench)
    kernels.add_patch(1)
    farm = Farm(bench, kernels.config)
    on_a_new_worker(farm)

    peers = [peer for peer in ("ccache", "sccache") if shutil.which(peer)]
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in ["ours", PLAIN, *peers]}
    for _ in range(bench.rounds):
        uncached = on_a_new_worker(farm, no_cache=True)
        times["ours"].append((uncached, on_a_new_worker(farm, patch_id=1)))
        plain = seconds_of_build(kernels, bench.scratch / "build", [])
        times[PLAIN].append((plain, plain))
        for peer in peers:
            times[peer].append(cold_and_warm(kernels, bench.scratch, peer))

    rows = [("Four kernels, nothing cached", 1.02), ("Four kernels, cached, new worker", 1 / 50)]
    results: list[Comparison] = []
    for column, (subject, ratio) in enumerate(rows):
        medians = {name: median(pair[column] for pair in pairs) for name, pairs in times.items()}
        for peer in [PLAIN, *peers]:
            target = ratio if HAS_TARGETS and peer == PLAIN else None
            results.append(Comparison(subject, "s", medians["ours"], peer, medians[peer], target))
    return results
