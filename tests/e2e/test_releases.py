"""What each earlier release stored opens whole. tests/release.sh records it."""

import pytest
from harness import cmake_project
from harness.releases import RELEASES, check_shows_what_was_stored, unpack_release

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def test_its_coordinators_data_shows_every_job_log_and_artifact(farm, repository, release):
    shown = unpack_release(release, farm)

    farm.start({"main": repository.track()}, workers=0)

    check_shows_what_was_stored(farm, shown)


def test_its_workers_spool_is_delivered_and_its_sdks_are_used(farm, repository, release):
    shown = unpack_release(release, farm)
    repository.commit(cmake_project({"new.bin": 'toycc "$1"'}))
    # The archive is nowhere to be had, so only the installed SDK can serve.
    sdk = shown["sdk"]
    sdk["archives"][0]["url"] = (farm.folder / "gone.tar.gz").as_uri()

    farm.start({"main": repository.track(sdks={"toy": "1.0"})}, [sdk])

    assert farm.wait(shown["spooled_job"])["attempt"] == 1
    assert b"spooled" in farm.log(shown["spooled_job"])
    assert farm.artifacts(shown["spooled_job"]) == {"kernel.bin": b"toy 1.0\n"}
    assert farm.artifacts(farm.build()["id"]) == {"new.bin": b"toy 1.0\n"}
