"""New SDKs go through the environments behind canary jobs."""

import hashlib

import pytest
from harness import cmake_project, fake_sdk, sdk_file, wait_until
from test_openapi import call

GOOD, BROKEN, UNCHANGED, GATED = 1, 2, 3, 4


def add_sdk(farm, folder, name, version):
    sdk = fake_sdk(folder, name, version)
    content = (folder / f"{name}-{version}.tar.gz").read_bytes()
    digest = hashlib.sha256(content).hexdigest()
    assert farm.api("PUT", f"/api/v1/sdk-archives/{digest}", content).status < 300
    sdk["archives"] = [{"url": "", "sha256": digest, "file_name": "sdk.tar.gz"}]
    assert farm.api("POST", "/api/v1/sdks", sdk).status == 201


@pytest.fixture
def staged(farm, repository, gate, tmp_path):
    """UATEST and PROD run toy 1 and rt 1. Version 2 of both is added."""
    new = sdk_file(toy="2", rt="2")
    repository.commit(cmake_project({"kernel.bin": 'toycc "$1"'}))
    repository.patch(GOOD, new)
    repository.patch(BROKEN, new | cmake_project({"k.bin": "echo 'a.cu(3): error: no'; false"}))
    repository.patch(UNCHANGED, sdk_file(toy="2"))
    repository.patch(GATED, new | gate.project())
    old = [fake_sdk(tmp_path, name, "1") for name in ("toy", "rt")]
    farm.start({"main": repository.track(sdks={"toy": "1", "rt": "1"})}, old, workers=0)
    for environment in ("UATEST", "PROD"):
        farm.add_worker(environment.lower(), "--service-env-id", environment)
    for name in ("toy", "rt"):
        add_sdk(farm, tmp_path, name, "2")
    return farm


def start(farm, patch, *flags, sdks="toy=2,rt=2", environments="UATEST,PROD", expect=0):
    what = ["--sdks", sdks, "--service-env-id", environments]
    canary = ["--track-id", "main", "--patch-id", patch]
    return farm.cli("rollout", "start", *what, *canary, "--json", *flags, expect=expect).json


def stages(rollout):
    return [stage["state"] for stage in rollout["stages"]]


def released(farm, name, version="2"):
    sdks = farm.get("/api/v1/sdks").json["sdks"]
    (sdk,) = (sdk for sdk in sdks if (sdk["name"], sdk["version"]) == (name, version))
    return set(sdk["service_env_ids"])


def test_a_good_canary_reaches_prod_and_a_rollback_withdraws_only_its_own_releases(staged):
    by_hand = {"name": "rt", "version": "2", "service_env_id": "UATEST"}
    assert staged.api("POST", "/api/v1/pushes", by_hand).status == 201

    rollout = start(staged, GOOD, "--wait")

    assert (rollout["state"], stages(rollout)) == ("succeeded", ["passed", "passed"])
    canary = staged.job(rollout["stages"][1]["canary_job_ids"][0])
    assert (canary["worker"], canary["sdks"]) == ("prod", {"toy": "2", "rt": "2"})
    assert canary["needs_gpu_binaries"]
    assert released(staged, "toy") == {"UATEST", "PROD"}
    staged.cli("rollout", "abort", 1, expect=3)

    assert staged.cli("rollout", "rollback", 1, "--json").json["state"] == "rolled-back"
    assert (released(staged, "toy"), released(staged, "rt")) == (set(), {"UATEST"})
    refused = staged.build(patch_id=GOOD, service_env_id="PROD", expect="failed")
    assert refused["summary"]["category"] == "sdk-missing"


def test_a_failed_canary_stops_it_with_its_summary_and_prod_is_untouched(staged):
    rollout = start(staged, BROKEN, "--wait", expect=1)

    assert (rollout["state"], stages(rollout)) == ("failed", ["failed", "skipped"])
    assert released(staged, "toy") == {"UATEST"}
    assert "a.cu(3): error: no" in staged.cli("rollout", "status", 1).stdout
    assert "failed" in staged.cli("rollout", "list").stdout
    assert call(staged, "GET", "/api/v1/rollouts")["rollouts"] == [rollout]


def test_a_canary_that_built_with_an_old_version_proves_nothing(staged):
    rollout = start(staged, UNCHANGED, "--wait", expect=1)

    assert stages(rollout) == ["failed", "skipped"]
    assert "built with rt 1, not 2" in rollout["reason"]


def test_a_failed_push_stops_it_before_any_canary(staged, tmp_path):
    absent = {"name": "toy", "version": "3", "platform": "linux-amd64", "path": str(tmp_path / "x")}
    assert staged.api("POST", "/api/v1/sdks", absent).status == 201

    rollout = start(staged, GOOD, "--wait", sdks="toy=3", expect=3)

    assert "uatest in UATEST cannot install toy 3" in rollout["reason"]
    assert staged.get("/api/v1/jobs").json["jobs"] == []


def test_it_outlives_restarts_and_prod_waits_for_approval_and_gets_the_same_commit(
    staged, repository, gate
):
    start(staged, GATED, "--needs-approval")
    wait_until(gate.is_holding, "the canary builds")
    staged.cli("rollout", "approve", 1, expect=3)
    staged.coordinator.kill()
    staged.start_coordinator()
    gate.open()
    assert staged.get("/api/v1/rollouts/1?wait=60").json["state"] == "awaiting-approval"
    staged.restart_coordinator()
    assert released(staged, "toy") == {"UATEST"}
    repository.patch(GATED, cmake_project({"kernel.bin": "false"}))

    staged.cli("rollout", "approve", 1, "--wait")

    second, first = staged.get("/api/v1/jobs").json["jobs"]
    assert second["commit_id"] == first["commit_id"]


def test_an_abort_cancels_the_canary(staged, gate):
    start(staged, GATED)
    wait_until(gate.is_holding, "the canary builds")

    rollout = call(staged, "POST", "/api/v1/rollouts/{id}/abort", id=1)

    assert (rollout["state"], stages(rollout)) == ("aborted", ["skipped", "skipped"])
    staged.wait(rollout["stages"][0]["canary_job_ids"][0], "cancelled")
    staged.cli("rollout", "status", 1, "--wait", expect=4)


def test_a_mistake_is_refused_before_anything_is_released(staged):
    for mistake in (
        {"sdks": "toy=2,rt=9"},
        {"sdks": "toy"},
        {"sdks": "toy=1,toy=2"},
        {"environments": "UATEST,PORD"},
        {"environments": "UATEST,UATEST"},
    ):
        assert start(staged, GOOD, expect=2, **mistake)["error"]["message"]
    staged.cli("rollout", "status", 1, expect=2)
    assert released(staged, "toy") == set()
