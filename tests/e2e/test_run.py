"""`kernelfarm run`: the worker's pipeline with no coordinator."""

import signal

import pytest
from harness import cmake_project, fake_sdk, kernelfarm, sdk_file, wait_until, write_config


@pytest.fixture
def command(repository, tmp_path):
    """The start of a `run` command line, whose track has versions 1.0 and 2.0 of an SDK."""
    sdks = [fake_sdk(tmp_path, version=version) for version in ("1.0", "2.0")]
    tracks = {"vexp": repository.track(sdks={"toy": "1.0"})}
    config = write_config(tmp_path / "farm.yaml", tracks, sdks)
    return ["run", "--config", config, "--data", tmp_path / "data", "--track-id", "vexp"]


def test_run_takes_the_flags_of_a_buildbot_step_and_gives_what_the_farm_gives(
    command, farm, repository, tmp_path
):
    repository.commit(cmake_project({"kernel.bin": 'toycc "$1"'}))
    commit = repository.patch(122393, sdk_file(toy="2.0"))
    repository.patch(122393, sdk_file(toy="1.0"), base=commit)
    flags = ["--service-env-id", "LOCAL", "--architecture", "amd64", "--patch-id", "122393"]
    flags += ["--commit-id", commit[:12], "--needs-gpu-binaries", "--json", "compile-gpu"]

    local = kernelfarm(*command, *flags).json

    farm.start({"vexp": repository.track(sdks={"toy": "2.0"})}, [fake_sdk(tmp_path, version="2.0")])
    remote = farm.cli("submit", "--track-id", "vexp", "--wait", *flags).json
    assert (local["state"], local["commit_id"]) == ("succeeded", commit)
    for field in ("patch_id", "commit_id", "sdks", "summary", "artifacts"):
        assert local[field] == remote[field], field


def test_a_failed_run_exits_1_and_ends_with_the_summary(command, repository):
    broken = "echo \"$2/kernel.hip:7:3: error: unknown type name 'flaot'\"; exit 1"
    repository.commit(cmake_project({"kernel_gfx1030.fatbin": broken}))

    failed = kernelfarm(*command, "compile-gpu", expect=1)

    _, _, summary = (failed.stdout + failed.stderr).partition("ERROR Summary")
    for named in ("gfx1030", "kernel.hip:7", "flaot"):
        assert named in summary


@pytest.mark.parametrize("source_dir", [".", "gpu", "./gpu/"])
def test_a_cmake_error_names_its_file_from_the_repositorys_root(repository, source_dir, tmp_path):
    file = "CMakeLists.txt" if source_dir == "." else "gpu/CMakeLists.txt"
    repository.commit({file: cmake_project(preamble="no_such_command()")["CMakeLists.txt"]})
    config = write_config(tmp_path / "farm.yaml", {"vexp": repository.track(source_dir=source_dir)})
    flags = ["--config", config, "--data", tmp_path / "data", "--track-id", "vexp", "--json"]

    error = kernelfarm("run", *flags, "compile-gpu", expect=1).json["summary"]["errors"][0]

    assert (error["file"], error["line"]) == (file, 3)


def test_an_interrupted_run_exits_4_and_leaves_no_compile_behind(command, farm, repository, gate):
    repository.commit(gate.project())
    run = farm.spawn("run", *command, "compile-gpu")
    wait_until(gate.is_holding, "a compile waits at the gate")

    run.process.send_signal(signal.SIGINT)

    assert run.wait() == 4
    assert not gate.is_holding()
