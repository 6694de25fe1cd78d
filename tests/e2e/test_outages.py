"""The coordinator or the link to it fails, and the build runs on as the same attempt."""

import re
import signal
import time

import pytest
from harness import wait_until
from harness.faults import numbered_project, parts_in
from harness.link import Link

LONG_LEASE = 60


@pytest.fixture
def start(farm, repository, gate):
    """Starts a farm with one worker, and returns the link through which that worker calls."""
    links = []

    def start(lease=LONG_LEASE):
        repository.commit(numbered_project(gate))
        farm.start({"main": repository.track()}, workers=0, flags=["--lease-seconds", lease])
        links.append(Link(farm.url))
        farm.add_worker(url=links[0].url)
        return links[0]

    yield start
    for link in links:
        link.close()


def held_job(farm):
    job_id = farm.submit()
    farm.wait_for_log(job_id, "before the gate")
    return job_id


def wait_until_built(farm):
    farm.workers["worker-1"].wait_for_output(re.compile("attempt 1: succeeded"))


def check_nothing_is_lost(farm, job_id):
    assert farm.wait(job_id)["attempt"] == 1
    assert parts_in(farm.log(job_id)) == 2
    assert farm.artifacts(job_id) == {"first.bin": b"1\n", "second.bin": b"2\n"}


def test_a_build_that_ends_while_the_coordinator_is_dead_is_delivered(farm, gate, start):
    start()
    job_id = held_job(farm)

    farm.coordinator.kill()
    gate.open()
    wait_until_built(farm)
    farm.start_coordinator()

    check_nothing_is_lost(farm, job_id)


@pytest.mark.parametrize("fault", ["killed", "suspended"])
def test_a_build_outlasts_a_coordinator_that_is_down_beyond_the_lease(farm, gate, start, fault):
    lease = 3
    start(lease)
    job_id = held_job(farm)

    if fault == "killed":
        farm.coordinator.kill()
        time.sleep(1.7 * lease)
        farm.start_coordinator()
    else:
        farm.coordinator.process.send_signal(signal.SIGSTOP)
        time.sleep(1.7 * lease)
        farm.coordinator.process.send_signal(signal.SIGCONT)
    gate.open()

    check_nothing_is_lost(farm, job_id)


@pytest.mark.parametrize("fault", [Link.cut, Link.stall])
def test_a_build_that_ends_while_the_link_is_down_is_delivered(farm, gate, start, fault):
    link = start()
    job_id = held_job(farm)

    fault(link)
    gate.open()
    wait_until_built(farm)
    assert farm.job(job_id)["state"] == "running"
    link.mend()

    check_nothing_is_lost(farm, job_id)


def test_a_cut_of_most_of_the_lease_is_borne_even_late_in_a_parked_call(farm, gate, start):
    lease = 6
    link = start(lease)
    job_id = held_job(farm)
    seen = farm.worker("worker-1")["last_seen_at"]
    wait_until(lambda: farm.worker("worker-1")["last_seen_at"] != seen, "the lease is renewed")

    time.sleep(0.25 * lease)
    link.cut()
    time.sleep(0.85 * lease)
    link.mend()
    gate.open()

    check_nothing_is_lost(farm, job_id)


def test_a_build_is_delivered_over_a_flapping_link(farm, gate, start):
    link = start()
    gate.open()
    job_id = farm.submit()

    for _ in range(10):
        link.cut()
        time.sleep(0.03)
        link.mend()
        time.sleep(0.1)

    check_nothing_is_lost(farm, job_id)


def test_the_reply_to_any_of_a_workers_calls_may_be_lost(farm, gate, start):
    link = start()
    marks = [b'"plan"', b"/log?", b"line 2000\n", b"/report ", b"/artifacts/", b"/finish "]
    for mark in marks:
        link.lose_reply(mark)

    job_id = held_job(farm)
    gate.open()

    check_nothing_is_lost(farm, job_id)
    wait_until(lambda: link.replies_lost >= len(marks) - 1, "the replies are lost")
    assert farm.build()["attempt"] == 1


def test_a_submission_whose_reply_is_lost_makes_one_job(farm, start):
    link = start()
    link.lose_reply(b"POST /api/v1/jobs ")

    command = ["submit", "--track-id", "main", "--json", "compile-gpu"]
    job = farm.cli(*command, env={"KERNELFARM_URL": link.url}).json

    assert link.replies_lost == 1
    assert [each["id"] for each in farm.get("/api/v1/jobs").json["jobs"]] == [job["id"]]


def test_an_acknowledged_job_and_its_key_survive_a_killed_coordinator(farm, repository):
    farm.start({"main": repository.track()}, workers=0)

    def submit():
        key = {"Idempotency-Key": "nightly-1"}
        return farm.api("POST", "/api/v1/jobs", {"track_id": "main"}, headers=key).json["id"]

    job_id = submit()
    farm.coordinator.kill()
    farm.start_coordinator()

    assert farm.job(job_id)["state"] == "queued"
    assert submit() == job_id
    assert len(farm.get("/api/v1/jobs").json["jobs"]) == 1
