"""A backup of a running coordinator, and the farm that is restored from it."""

import shutil

from harness import cmake_project, kernelfarm


def test_a_restored_farm_has_its_history_and_finishes_the_running_job(
    farm, repository, gate, tmp_path
):
    backup = tmp_path / "sauvegarde d'été"
    repository.commit(cmake_project())
    done = farm.start({"main": repository.track()}).build()
    log, token = farm.log(done["id"]), farm.token
    repository.commit(gate.project())
    running = farm.submit()
    farm.wait_for_log(running, "before the gate")
    queued = farm.submit()
    (farm.data / "other").mkdir()
    (farm.data / "other/kind").write_text("kept")

    assert kernelfarm("backup", "--data", farm.data, "--out", backup, "--json").json["size"] > 0
    too_late = farm.submit()
    farm.coordinator.kill()
    shutil.rmtree(farm.data)
    kernelfarm("restore", "--from", backup, "--data", farm.data)
    farm.start_coordinator()
    gate.open()

    assert farm.token == token
    assert (farm.data / "admin.token").stat().st_mode & 0o777 == 0o600
    assert (backup / "data").stat().st_mode & 0o777 == 0o700
    assert (farm.data / "other/kind").read_text() == "kept"
    assert (farm.job(done["id"]), farm.log(done["id"])) == (done, log)
    assert farm.artifacts(done["id"]) == {"kernel.bin": b"kernel\n"}
    assert farm.wait(running)["attempt"] == 1
    assert [farm.log(running).count(each) for each in (b"before the", b"after the")] == [1, 1]
    assert farm.artifacts(running) == {"first.bin": b"1\n", "second.bin": b"2\n"}
    farm.wait(queued)
    assert farm.api("GET", f"/api/v1/jobs/{too_late}").status == 404


def test_nothing_is_overwritten_and_only_a_whole_known_backup_is_restored(farm, tmp_path):
    backup, fresh = tmp_path / "backup", tmp_path / "fresh"
    farm.start({}, workers=0)
    kernelfarm("backup", "--data", farm.data, "--out", backup)

    def refusal(*args):
        outcome = kernelfarm(*args, expect=None)
        assert outcome.code != 0
        return outcome.stderr

    assert "not empty" in refusal("backup", "--data", farm.data, "--out", backup)
    assert "is within" in refusal("backup", "--data", farm.data, "--out", farm.data / "a/b")
    assert "cannot find a database" in refusal("backup", "--data", tmp_path, "--out", fresh)
    assert "not empty" in refusal("restore", "--from", backup, "--data", farm.data)
    (backup / "format").write_text("2\n")
    assert "newer release" in refusal("restore", "--from", backup, "--data", fresh)
    (backup / "format").unlink()
    assert "complete backup" in refusal("restore", "--from", backup, "--data", fresh)
    assert not fresh.exists()
