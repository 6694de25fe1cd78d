"""Workers that die, come back, or are started twice."""

import re
import shutil
from contextlib import closing

import pytest
from harness import wait_until
from harness.faults import attempt_log, numbered_project, parts_in
from harness.link import Link

SHORT_LEASE = ["--lease-seconds", 3]


@pytest.fixture
def tracks(repository, gate):
    repository.commit(numbered_project(gate))
    return {"main": repository.track()}


def wait_at_gate(farm, job_id, attempt=1):
    farm.wait_for(job_id, lambda job: job["attempt"] == attempt, f"is in attempt {attempt}")
    farm.wait_for_log(job_id, "before the gate")


def attempts_of(job):
    return [(attempt["worker"], attempt["state"]) for attempt in job["attempts"]]


def test_a_killed_workers_job_runs_elsewhere_and_both_logs_are_kept(farm, tracks, gate):
    job_id = farm.start(tracks, flags=SHORT_LEASE).submit()
    wait_at_gate(farm, job_id)

    farm.workers["worker-1"].kill()
    farm.add_worker()
    gate.open()

    job = farm.wait(job_id)
    assert attempts_of(job) == [("worker-1", "errored"), ("worker-2", "succeeded")]
    assert "lease" in job["attempts"][0]["reason"]
    assert [parts_in(attempt_log(farm, job_id, number)) for number in (1, 2)] == [1, 2]


def test_a_restarted_worker_comes_straight_back_and_a_job_gets_three_attempts(farm, tracks):
    # No test waits for as long as this lease.
    job_id = farm.start(tracks, flags=["--lease-seconds", 600]).submit()

    for attempt in (1, 2, 3):
        wait_at_gate(farm, job_id, attempt)
        farm.workers["worker-1"].kill()
        farm.workers["worker-1"].start()

    assert attempts_of(farm.wait(job_id, "errored")) == [("worker-1", "errored")] * 3
    assert [parts_in(attempt_log(farm, job_id, number)) for number in (1, 2, 3)] == [1, 1, 1]


def test_a_worker_that_comes_back_late_is_fenced_off_and_stops_its_build(farm, tracks, gate):
    farm.start(tracks, workers=0, flags=SHORT_LEASE)
    with closing(Link(farm.url)) as link:
        farm.add_worker(url=link.url)
        job_id = farm.submit()
        wait_at_gate(farm, job_id)
        wait_until(gate.is_holding, "the build is at the gate")

        link.cut()
        farm.wait(job_id, "queued")
        first_log = attempt_log(farm, job_id, 1)
        farm.cli("workers", "drain", "worker-1")
        assert gate.is_holding()
        link.mend()

        wait_until(lambda: not gate.is_holding(), "the late worker ends its build")
        gate.open()
        farm.add_worker()
        assert attempts_of(farm.wait(job_id)) == [
            ("worker-1", "errored"),
            ("worker-2", "succeeded"),
        ]
        assert attempt_log(farm, job_id, 1) == first_log


def test_a_restarted_worker_delivers_the_build_that_it_had_spooled(farm, tracks, gate):
    farm.start(tracks, workers=0)
    with closing(Link(farm.url)) as link:
        worker = farm.add_worker(url=link.url)
        job_id = farm.submit()
        wait_at_gate(farm, job_id)

        link.cut()
        gate.open()
        spool = farm.worker_data("worker-1") / "spool"
        wait_until(lambda: any(spool.glob("*/outcome.json")), "the outcome is spooled")
        worker.kill()
        link.mend()
        worker.start()

        assert attempts_of(farm.wait(job_id)) == [("worker-1", "succeeded")]
        assert parts_in(farm.log(job_id)) == 2
        assert farm.artifacts(job_id) == {"first.bin": b"1\n", "second.bin": b"2\n"}


def test_the_delayed_call_of_a_dead_process_does_not_depose_its_successor(farm, tracks, gate):
    farm.start(tracks).workers["worker-1"].stop()
    with closing(Link(farm.url)) as link:
        link.stall()
        dead = farm.add_worker("worker-1", url=link.url, wait=False)
        wait_until(lambda: link.calls_seen, "its first call is under way")
        dead.kill()
        farm.add_worker("worker-1")
        job_id = farm.submit()
        wait_at_gate(farm, job_id)

        link.mend()
        wait_until(lambda: link.replies_seen, "the delayed call is answered")

    gate.open()
    assert attempts_of(farm.wait(job_id)) == [("worker-1", "succeeded")]


def test_nor_does_it_end_a_successor_that_is_cut_off_just_then(farm, tracks, gate):
    farm.start(tracks, flags=["--lease-seconds", 2]).workers["worker-1"].stop()
    with closing(Link(farm.url)) as slow, closing(Link(farm.url)) as broken:
        slow.stall()
        dead = farm.add_worker("worker-1", url=slow.url, wait=False)
        wait_until(lambda: slow.calls_seen, "its first call is under way")
        dead.kill()
        successor = farm.add_worker("worker-1", url=broken.url)
        broken.cut()
        wait_until(lambda: not farm.worker("worker-1")["online"], "the successor is offline")

        slow.mend()
        wait_until(lambda: slow.replies_seen, "the delayed call is answered")
        broken.mend()

        successor.wait_for_output(re.compile("able to sync"))
        gate.open()
        farm.build()


def test_a_reinstalled_worker_takes_its_name_back(farm, tracks, gate):
    worker = farm.start(tracks).workers["worker-1"]
    worker.stop()
    farm.add_worker("worker-1").stop()
    shutil.rmtree(farm.worker_data("worker-1"))

    worker.start()

    gate.open()
    assert farm.build()["attempt"] == 1


def spawn_worker(farm, name, data):
    who = ["--name", name, "--token-file", farm.data / "enrol.token"]
    return farm.spawn("double", "worker", "--coordinator", farm.url, "--data", data, *who)


def test_a_taken_name_or_data_folder_is_refused_and_disturbs_no_build(farm, tracks, gate):
    job_id = farm.start(tracks).submit()
    wait_at_gate(farm, job_id)

    same_name = spawn_worker(farm, "worker-1", farm.worker_data("other"))
    same_folder = spawn_worker(farm, "worker-2", farm.worker_data("worker-1"))
    files = ["--config", farm.config, "--data", farm.data]
    coordinator = farm.spawn("double", "coordinator", *files, "--listen", "127.0.0.1:0")

    assert [each.wait() for each in (same_name, same_folder, coordinator)] == [3, 3, 3]
    assert "another worker named worker-1 is online" in same_name.log
    assert "another process is using the data folder" in same_folder.log
    assert "another process is using the data folder" in coordinator.log
    gate.open()
    assert attempts_of(farm.wait(job_id)) == [("worker-1", "succeeded")]


def test_of_two_workers_with_copies_of_one_identity_the_older_stops(farm, tracks, gate):
    older = farm.start(tracks).workers["worker-1"]
    older.wait_for_output(re.compile("takes jobs"))
    copy = farm.worker_data("copy")
    shutil.copytree(farm.worker_data("worker-1") / "identity", copy / "identity")

    spawn_worker(farm, "worker-1", copy)

    assert older.wait() == 3
    assert "a newer process is running as worker worker-1" in older.log
    gate.open()
    assert farm.build()["attempt"] == 1
