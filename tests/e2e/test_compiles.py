"""A job lists its build's commands, with their times."""

import pytest
from harness import cmake_project


def test_a_failed_build_lists_each_edge_that_succeeded_once_and_job_lists_none(farm, repository):
    scripts = {"k_gfx90a.bin": 'touch "$1"', "host é.o": 'touch "$1"', "k_sm_86.bin": "false"}
    repository.commit(cmake_project(scripts, in_order=True))
    farm.start({"main": repository.track()})

    first, second = farm.build(expect="failed")["compiles"]

    assert (first["output"], first["gpu_arch"]) == ("k_gfx90a.bin", "gfx90a")
    assert (second["output"], second["gpu_arch"]) == ("host é.o", None)
    assert first["worker"] == "worker-1"
    assert second["started_seconds"] >= first["started_seconds"]
    assert farm.get("/api/v1/jobs").json["jobs"][0]["compiles"] == []


@pytest.mark.parametrize(
    ("replacement", "count"),
    [
        ("printf '1\\t2\\t3\\tx\\tf\\n' > other; ln -s other .ninja_log", 0),
        ("mkfifo .ninja_log", 0),
        ("printf '9\\t2\\t3\\tx\\tf\\nnoise\\n1\\t2\\t3\\t\\377\\tf\\n' > .ninja_log", 1),
        ("seq -f '0:%g:3:x:f' 5000 | tr : '\\t' > .ninja_log", 2000),
    ],
    ids=["link", "pipe", "garbled", "endless"],
)
def test_a_build_that_replaces_ninjas_log_still_ends_well(farm, repository, replacement, count):
    # The first edge makes ninja open its log, so that it never opens the replacement.
    scripts = {"first": 'touch "$1"', "second": f'rm .ninja_log; {replacement}; touch "$1"'}
    repository.commit(cmake_project(scripts, in_order=True))
    farm.start({"main": repository.track()})

    assert len(farm.build()["compiles"]) == count
