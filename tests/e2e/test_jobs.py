"""One job, from its submission to its artifacts."""

import hashlib

from harness import cmake_project

STEPS = ["checkout", "provision", "configure", "build", "collect"]


def states_of(job):
    return {step["name"]: step["state"] for step in job["steps"]}


def test_a_job_goes_through_every_step_and_keeps_its_artifacts(farm, repository):
    scripts = {"a.bin": 'printf a > "$1"', "deep/b.bin": 'printf bb > "$1"', "c.txt": ': > "$1"'}
    commit = repository.commit(cmake_project(scripts))
    farm.start({"main": repository.track()})

    job = farm.build()

    assert (job["commit_id"], job["worker"], job["attempt"]) == (commit, "worker-1", 1)
    assert list(states_of(job).items()) == [(step, "succeeded") for step in STEPS]
    assert (job["summary"]["category"], job["summary"]["errors"]) == ("none", [])
    expected = {"a.bin": b"a", "deep/b.bin": b"bb"}
    assert farm.artifacts(job["id"]) == expected
    assert {each["path"]: (each["size"], each["sha256"]) for each in job["artifacts"]} == {
        path: (len(content), hashlib.sha256(content).hexdigest())
        for path, content in expected.items()
    }


def test_the_log_and_the_progress_can_be_read_while_the_job_runs(farm, repository, gate):
    repository.commit(gate.project())
    job_id = farm.start({"main": repository.track()}).submit()

    farm.wait_for_log(job_id, "before the gate")
    job = farm.wait_for(job_id, lambda job: job["progress"], "has made progress")
    so_far = farm.log(job_id)
    assert job["progress"] == {"done": 1, "total": 2}
    assert (job["state"], states_of(job)["build"]) == ("running", "running")
    assert b"after the gate" not in so_far

    gate.open()
    assert farm.wait(job_id)["progress"] == {"done": 2, "total": 2}
    rest = farm.log(job_id, offset=len(so_far))
    assert b"after the gate" in rest
    assert so_far + rest == farm.log(job_id)
    assert farm.log(job_id, offset=len(so_far + rest)) == b""


def test_the_log_holds_a_tools_bytes_as_they_were_written(farm, repository):
    script = r"""printf 'caf\351 \303\251\r\n'; seq 200000; : > "$1" """
    repository.commit(cmake_project({"kernel.bin": script}))

    job = farm.start({"main": repository.track()}).build()

    numbers = "".join(f"{number}\n" for number in range(1, 200_001)).encode()
    assert b"caf\xe9 \xc3\xa9\r\n" + numbers in farm.log(job["id"])


def test_a_failure_does_not_stop_the_other_compiles_and_is_not_retried(farm, repository):
    broken = 'echo "$2/src/kernel.cu(12): error: expected a type" >&2; exit 1'
    outputs = [f"kernel_sm_{arch}.cubin" for arch in (75, 86, 89)]
    repository.commit(cmake_project(dict.fromkeys(outputs, broken)))
    farm.start({"main": repository.track()}, workers=0).add_worker("narrow", "--cores", "1")

    job = farm.build(expect="failed")

    assert (job["attempt"], states_of(job)["build"]) == (1, "failed")
    found = [(each["gpu_arch"], each["file"], each["line"]) for each in job["summary"]["errors"]]
    assert sorted(found) == [(f"sm_{arch}", "src/kernel.cu", 12) for arch in (75, 86, 89)]


def test_a_cmake_error_fails_the_configure_step(farm, repository):
    repository.commit(cmake_project(preamble='message(FATAL_ERROR "No architectures chosen")'))

    job = farm.start({"main": repository.track()}).build(expect="failed")

    (error,) = job["summary"]["errors"]
    assert states_of(job)["configure"] == "failed"
    assert (error["category"], error["target"]) == ("configure-error", None)
    assert (error["file"], error["line"]) == ("CMakeLists.txt", 3)
    assert "No architectures chosen" in error["message"]


def test_missing_kernels_fail_a_job_only_if_it_needs_gpu_binaries(farm, example):
    farm.start({"main": example.track(artifacts=["**/*.fatbin"])})

    lenient = farm.build()
    strict = farm.build(needs_gpu_binaries=True, expect="failed")

    assert "**/*.fatbin" in " ".join(lenient["warnings"])
    assert states_of(strict)["collect"] == "failed"
    error = strict["summary"]["errors"][0]
    assert "**/*.fatbin" in error["message"]
    assert "HIP compiler not found" in f"{error['message']} {error['hint']}"


def test_no_output_of_an_earlier_job_survives(farm, repository):
    copy = 'cp "$2/undeclared.h" "$1"'
    repository.commit(
        cmake_project({"kept.bin": copy, "dropped.bin": copy}) | {"undeclared.h": "1"}
    )
    farm.start({"main": repository.track()}).build()
    repository.commit(cmake_project({"kept.bin": copy}) | {"undeclared.h": "2"})

    assert farm.artifacts(farm.build()["id"]) == {"kept.bin": b"2"}


def test_a_build_sees_the_tracks_variables_and_not_the_workers(farm, repository):
    repository.commit(cmake_project({"env.bin": 'echo "$FROM_TRACK,$FROM_WORKER" > "$1"'}))
    farm.start({"main": repository.track(env={"FROM_TRACK": "a b"})}, workers=0)
    farm.add_worker(env={"FROM_WORKER": "private"})

    assert farm.artifacts(farm.build()["id"]) == {"env.bin": b"a b,\n"}


def test_a_track_chooses_the_source_folder_the_options_and_the_targets(farm, repository):
    extra = 'add_custom_target(chosen COMMAND cmake -E touch "${NAME}.bin")'
    files = {f"render/{name}": text for name, text in cmake_project(preamble=extra).items()}
    repository.commit(files | {"options.cmake": 'set(NAME preset CACHE STRING "")'})
    track = repository.track(
        source_dir="render", cmake_args=["-C{source}/options.cmake"], targets=["chosen"]
    )

    job = farm.start({"main": track}).build()

    assert [artifact["path"] for artifact in job["artifacts"]] == ["preset.bin"]
