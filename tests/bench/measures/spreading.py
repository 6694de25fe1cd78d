"""One job of four equal kernels on two one-core workers, against one such worker."""

from statistics import median

from ..farm import Farm
from ..harness import Bench, Comparison
from ..kernels import make_kernels, seconds_of_job


def measure(bench: Bench) -> list[Comparison]:
    medians: list[float] = []
    with Farm(bench, make_kernels(bench).config) as farm:
        for _ in range(2):
            farm.add_worker("--cores=1")
            # This first job gives the new worker its SDK.
            seconds_of_job(farm, no_cache=True)
            medians.append(median(seconds_of_job(farm, no_cache=True) for _ in range(bench.rounds)))
    one, two = medians
    subject = "Four kernels on two one-core workers"
    return [Comparison(subject, "s", two, "one such worker", one, target=1 / 1.8)]
