"""Failures that are certain end a job before it compiles, and the real compilers agree."""

import shutil

import pytest
from harness import incident
from harness.projects import cmake_project


@pytest.fixture(autouse=True)
def without_leftover_sdks(tmp_path):
    yield
    for sdks in tmp_path.glob("**/sdks/*-*"):
        shutil.rmtree(sdks, ignore_errors=True)


def entries(job):
    return sorted((e["category"], e["target"].split()[0], e["gpu_arch"]) for e in errors(job))


def errors(job):
    return job["summary"]["errors"]


def build_both_ways(farm, **request):
    """Returns the job that preflight stopped, once the compilers have failed in the same way."""
    stopped = farm.build("checked", expect="failed", **request)
    assert b"$ ninja" not in farm.log(stopped["id"])
    compiled = farm.build("unchecked", expect="failed", **request)
    assert b"$ ninja" in farm.log(compiled["id"])
    assert [entry[:2] for entry in entries(stopped)] == [entry[:2] for entry in entries(compiled)]
    repeats = [sorted(e["reproduce"] for e in errors(job)) for job in (stopped, compiled)]
    assert repeats[0] == repeats[1]
    return stopped


def both_tracks(track):
    return {"checked": track, "unchecked": track | {"preflight": False}}


def test_the_hiprt_mismatch_is_named_before_any_compile(tmp_path, farm, repository, hip_5_7):
    clang = incident.install_clang(hip_5_7, tmp_path / "vendor")
    old = incident.stand_in_hiprt(tmp_path, clang, incident.OLD_HIPRT, 4)
    new = incident.stand_in_hiprt(tmp_path, clang, incident.NEW_HIPRT, 5)
    track = incident.incident_track(repository)
    track["sdks"]["hip"] = incident.HIP_5_7
    farm.start(both_tracks(track), [hip_5_7, old, new | {"requires": {"hip": "5.7.*"}}])

    job = build_both_ways(farm, patch_id=incident.MISMATCHED_PATCH)

    assert entries(job) == [("code-object-mismatch", "kernel_rt_gfx.hipfb", "gfx1030")]
    assert errors(job)[0]["hint"].startswith(
        "hiprt 2.0.1's bitcode and hip 5.7.31921's compiler use different code object versions"
        " (4 and 5). Use a HIPRT built for this HIP, or "
    )
    farm.build("checked", patch_id=incident.MATCHED_PATCH)


def test_each_architecture_that_an_sdk_lacks_is_named(farm, repository, hip_5_2, cuda_12_8):
    hipcc = "${HIP_ROOT_DIR}/bin/hipcc --genco ${PROJECT_SOURCE_DIR}/k.cu"
    nvcc = "nvcc --cubin ${PROJECT_SOURCE_DIR}/k.cu"
    commands = {
        "new.bin": f"{hipcc} --offload-arch=gfx1200",
        "old.bin": f"${{CMAKE_COMMAND}} -E env NVCC_APPEND_FLAGS=-arch=sm_35 {nvcc} -arch=sm_86",
        "good.bin": f"{nvcc} -arch=sm_90a",
        "unwanted.bin": f"{nvcc} -arch=sm_20",
    }
    lines = ["cmake_minimum_required(VERSION 3.20)", "project(p LANGUAGES NONE)"]
    lines += [
        f"add_custom_command(OUTPUT {out} COMMAND {c} -o {out})" for out, c in commands.items()
    ]
    lines += [
        "add_custom_target(wanted DEPENDS new.bin old.bin good.bin)",
        "add_custom_target(rest ALL DEPENDS unwanted.bin)",
    ]
    repository.commit({"CMakeLists.txt": "\n".join(lines), "k.cu": ""})
    sdks = [hip_5_2, cuda_12_8]
    track = repository.track(sdks={sdk["name"]: sdk["version"] for sdk in sdks}, targets=["wanted"])
    farm.start(both_tracks(track), sdks)

    assert entries(build_both_ways(farm)) == [
        ("unsupported-arch", "new.bin", "gfx1200"),
        ("unsupported-arch", "old.bin", "sm_35"),
    ]


def test_an_sdk_is_refused_beside_one_that_it_does_not_work_with(tmp_path, farm, repository):
    repository.commit(cmake_project())
    (tmp_path / "sdk").mkdir()
    here = {"platform": "linux-amd64", "path": tmp_path / "sdk"}
    sdks = [
        here | {"name": "rays", "version": "2", "requires": {"tool": ["5.5", "6.*"]}},
        here | {"name": "tool", "version": "5.7"},
    ]
    farm.start(both_tracks(repository.track(sdks={"rays": "2", "tool": "5.7"})), sdks)

    (error,) = errors(farm.build("checked", expect="failed"))

    assert error["message"] == "rays 2 requires tool 5.5, 6.*, but the job has tool 5.7"
    farm.build("unchecked")
