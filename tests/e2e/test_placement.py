"""Which worker gets a job, and what it is told of the track's past compiles."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import cmake_project, kernelfarm
from harness.played_worker import PlayedWorker
from harness.waiting import wait_until

GIB = 1 << 30
TRACKS = {"main": {"repository": "repository"}, "other": {"repository": "repository"}}


def test_a_track_returns_to_the_worker_that_has_its_clone(farm, repository):
    repository.commit(cmake_project())
    farm.start({"main": repository.track()})
    farm.build()
    wait_until(lambda: farm.worker("worker-1")["workspaces"] == ["main"], "it tells of its clone")
    farm.add_worker()
    farm.add_worker()
    assert farm.worker("worker-2")["workspaces"] == []
    assert farm.build()["worker"] == "worker-1"


def test_a_cold_worker_takes_what_the_warm_one_cannot(farm):
    farm.start(TRACKS, workers=0)
    cold, warm = PlayedWorker(farm, "cold"), PlayedWorker(farm, "warm")
    warm.facts["workspaces"] = ["main"]
    for each in (cold, warm):
        each.sync()
    with ThreadPoolExecutor(2) as threads:
        parked = [each.park(threads) for each in (cold, warm)]
        for reply in reversed(parked):
            job_id = farm.submit()
            assert reply.result()["start"]["attempt"]["job_id"] == job_id


def test_a_worker_reports_the_memory_that_it_is_held_to(farm):
    farm.start(TRACKS, workers=0)
    farm.add_worker("small", "--memory", "300MiB")
    farm.add_worker("boastful", "--memory", "1000TiB")
    assert farm.worker("small")["memory_bytes"] == 300 << 20
    assert 0 < farm.worker("boastful")["memory_bytes"] < 1000 << 40


@pytest.mark.parametrize("size", ["lots", "16"])
def test_a_senseless_memory_size_is_refused(tmp_path, size):
    files = ["--config", tmp_path / "farm.yaml", "--data", tmp_path / "data"]
    job = ["--track-id", "main", "compile-gpu"]
    refused = kernelfarm("run", *files, "--memory", size, *job, expect=2)
    assert "--memory" in refused.stderr


def test_a_plan_holds_what_its_track_last_cost_on_its_platform(farm):
    farm.start(TRACKS, workers=0)
    linux, windows = PlayedWorker(farm, "linux"), PlayedWorker(farm, "windows")
    windows.facts["platform"] = "windows-amd64"

    def costs_told_to(worker, *compiles, track="main"):
        plan = worker.build({"compiles": compiles}, track)
        return [(each["output"], *each["cost"].values()) for each in plan["past_compiles"]]

    def ran(output, seconds, memory, **more):
        return {"output": output, "seconds": seconds, "peak_memory_bytes": memory, **more}

    assert costs_told_to(linux, ran("a", 100.5, GIB), ran("b", 200, 2 * GIB)) == []
    hits = [ran(output, 1, GIB, cached=True, seconds_saved=49) for output in "ac"]
    assert costs_told_to(linux, *hits, ran("b", 10, 0)) == [("b", 200, 2 * GIB), ("a", 100.5, GIB)]
    assert costs_told_to(windows) == costs_told_to(linux, track="other") == []

    many = [ran(f"object-{number}", number, GIB) for number in range(1, 601)]
    assert costs_told_to(linux, *many) == [("a", 100.5, GIB), ("c", 50, GIB), ("b", 10, 2 * GIB)]
    assert [seconds for _, seconds, _ in costs_told_to(linux)] == list(range(600, 100, -1))
