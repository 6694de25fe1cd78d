"""Who may call the coordinator."""

import stat

import pytest
from harness import cmake_project


@pytest.fixture
def farm(farm, repository):
    repository.commit(cmake_project())
    return farm.start({"main": repository.track()}, workers=0)


def test_the_first_start_writes_two_private_tokens_that_a_restart_keeps(farm):
    files = [farm.data / "admin.token", farm.data / "enrol.token"]
    tokens = [file.read_text().strip() for file in files]

    farm.restart_coordinator()

    assert [stat.S_IMODE(file.stat().st_mode) for file in files] == [0o600, 0o600]
    assert [file.read_text().strip() for file in files] == tokens
    assert tokens[0] != tokens[1]
    assert farm.api("GET", "/api/v1/jobs", token=tokens[0]).status == 200
    assert not any(token in daemon.log for token in tokens for daemon in farm.daemons)


def test_only_the_health_check_needs_no_token(farm):
    job = f"/api/v1/jobs/{farm.submit()}"
    enrolment_token = (farm.data / "enrol.token").read_text().strip()
    calls = [("GET", path) for path in ("/api/v1/jobs", "/api/v1/workers", job, f"{job}/log")]
    calls += [("POST", path) for path in ("/api/v1/jobs", f"{job}/cancel", f"{job}/retry")]

    assert farm.api("GET", "/healthz", token=None).status == 200
    for method, path in calls:
        body = {"track_id": "main"} if method == "POST" else None
        for token, status in [(None, 401), (farm.token[:-1], 401), (enrolment_token, 403)]:
            assert farm.api(method, path, body, token=token).status == status, (path, token)
    assert [job["state"] for job in farm.get("/api/v1/jobs").json["jobs"]] == ["queued"]


def test_a_client_with_a_wrong_token_is_told_so(farm):
    refused = farm.cli("job", "list", env={"KERNELFARM_TOKEN": "wrong"}, expect=3)

    assert "token" in refused.stderr


def test_a_worker_with_a_wrong_token_stops_and_says_why(farm, tmp_path):
    (tmp_path / "wrong.token").write_text("wrong")

    worker = farm.add_worker(token_file=tmp_path / "wrong.token", wait=False)

    assert worker.wait() == 3
    assert "token" in worker.log
    assert farm.get("/api/v1/workers").json["workers"] == []


def test_a_token_file_works_as_a_windows_editor_saves_it(farm, tmp_path):
    token = (farm.data / "enrol.token").read_text().strip()
    (tmp_path / "saved.token").write_bytes(f"\ufeff {token} \r\n".encode())

    farm.add_worker(token_file=tmp_path / "saved.token")

    assert farm.build()["worker"] == "worker-1"


def test_an_enrolled_worker_comes_back_with_its_own_credential(farm, tmp_path):
    farm.add_worker("lab-1").stop()
    (tmp_path / "outdated.token").write_text("outdated")

    farm.add_worker("lab-1", token_file=tmp_path / "outdated.token")

    assert farm.build()["worker"] == "lab-1"
