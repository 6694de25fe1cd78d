"""A worker on a small disk."""

import subprocess

import pytest
from harness import cmake_project, fake_sdk, kernelfarm, run, wait_until

MIB = 1 << 20


@pytest.fixture
def disk(farm):
    """A volume of 64 MiB, which holds the data of the worker named "small"."""
    folder = farm.worker_data("small")
    folder.mkdir()
    command = ["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", folder]
    mount = subprocess.run(command, capture_output=True, text=True, check=False)
    if mount.returncode != 0:
        pytest.skip(f"cannot mount a tmpfs: {mount.stderr.strip()}")
    yield folder
    run("umount", "--lazy", folder)


def large_sdks(folder, *versions):
    return [fake_sdk(folder, version=each, files={"bulk": bytes(10 * MIB)}) for each in versions]


def versions_on(disk):
    return sorted(path.name.split("-")[1] for path in disk.glob("sdks/toy-*"))


def test_build_folders_go_first_and_then_the_least_recently_used(farm, disk, repository, tmp_path):
    repository.commit(cmake_project({"kernel.bin": 'toycc "$1"'}))
    tracks = {f"t{each}": repository.track(sdks={"toy": each}) for each in ("1.0", "2.0")}
    farm.start(tracks, large_sdks(tmp_path, "1.0", "2.0"), workers=0)
    farm.add_worker("small", "--keep-free", "20MiB")
    for track in ("t1.0", "t2.0", "t1.0"):
        farm.build(track)

    (disk / "ballast").write_bytes(bytes(28 * MIB))

    wait_until(lambda: versions_on(disk) == ["1.0"], "the older SDK is gone")
    assert list(disk.glob("work/*/build")) == []
    assert [path.parent.name for path in disk.glob("work/*/git")] == ["t1.0"]
    farm.build("t2.0")


def test_a_worker_spares_a_running_job_and_declines_until_there_is_room(
    farm, disk, repository, gate, tmp_path
):
    repository.commit(cmake_project({"kernel.bin": f'{gate.wait}; toycc "$1"'}))
    track = repository.track(sdks={"toy": "1.0"})
    farm.start({"main": track}, large_sdks(tmp_path, "1.0"), workers=0)
    farm.add_worker("small", "--keep-free", "30MiB")
    running = farm.submit()
    wait_until(gate.is_holding, "the build runs")

    (disk / "ballast").write_bytes(bytes(36 * MIB))
    assert "--keep-free" in wait_until(lambda: farm.worker("small")["declining"], "it declines")
    gate.open()
    farm.wait(running)
    waiting = farm.submit()
    wait_until(lambda: versions_on(disk) == [], "the SDK is freed")
    assert farm.job(waiting)["state"] == "queued"

    (disk / "ballast").unlink()
    farm.wait(waiting)


def test_a_log_that_the_disk_refuses_errors_the_attempt_and_says_so(farm, disk, repository, gate):
    script = f'{gate.wait}; yes output | head -c 1000000; touch "$1"'
    repository.commit(cmake_project({"kernel.bin": script}))
    farm.start({"main": repository.track()}, workers=0)
    farm.add_worker("small")
    job = farm.submit()
    wait_until(gate.is_holding, "the build runs")

    with pytest.raises(OSError, match="No space"):
        (disk / "ballast").write_bytes(bytes(64 * MIB))
    gate.open()

    assert "the log is cut short" in str(farm.wait(job, "queued"))
    (disk / "ballast").unlink()
    farm.wait(job)


def test_a_size_that_is_not_one_is_refused(tmp_path):
    flags = ["--coordinator", "http://127.0.0.1:1", "--token-file", "none", "--data", tmp_path]

    refusal = kernelfarm("worker", *flags, "--keep-free", "plenty", expect=None)

    assert refusal.code != 0
    assert "`plenty` is not a valid size" in refusal.stderr
