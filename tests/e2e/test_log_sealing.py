"""Logs as rows of a shared database, and as objects once their attempts have ended."""

import http.client
import re
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from harness import kernelfarm, wait_until, write_config
from harness.played_worker import PlayedLog
from harness.postgres import Postgres

LOG = "/api/v1/jobs/1/log"
LINES = b"".join(b"line %d \x00\xff\r\n" % number for number in range(1, 100_001))
ON_POSTGRESQL = pytest.param("postgresql", marks=pytest.mark.extended)


class Engines:
    """Where a farm keeps its logs."""

    def __init__(self, farm, postgres):
        self.farm = farm
        self.postgres = postgres
        self.database = ["--database", postgres.url] if postgres else []
        self.blobs = farm.folder / "blob störe"
        self.flags = [*self.database, "--blob-store", self.blobs]

    def objects(self):
        return list(self.blobs.glob("sealed-logs/*/*/*.log"))

    def has_drafts(self):
        if self.postgres:
            return self.postgres.query("SELECT COUNT(*) FROM log_pieces") != "0"
        return any(self.farm.data.glob("logs/*/*"))

    def wait_until_sealed(self):
        wait_until(lambda: self.objects() and not self.has_drafts(), "the log is sealed")


@pytest.fixture(params=["sqlite", ON_POSTGRESQL])
def engines(request, farm, tmp_path):
    if request.param == "sqlite":
        yield Engines(farm, None)
        return
    with closing(Postgres(tmp_path / "postgres")) as postgres:
        yield Engines(farm, postgres.start())
        farm.close()


def readings(farm):
    return {
        "whole": farm.log(1),
        "tail": farm.log(1, len(LINES) - 300_001),
        "past the end": farm.log(1, len(LINES) + 1),
        "download": farm.get(f"{LOG}/download").body,
        "lines": farm.get(f"{LOG}/lines?first=70000&count=2").json["lines"],
        "search": farm.get(f"{LOG}/search?text=line%2099999").json["lines"],
    }


def test_every_reader_sees_the_same_log_before_and_after_it_is_sealed(farm, engines):
    log = PlayedLog(farm, flags=engines.flags).write(LINES[:9])
    assert log.upload(10, b"after a gap").json == {"offset": 9}
    assert log.upload(4, b"XXXXX" + LINES[9:]).json == {"offset": len(LINES)}
    live = readings(farm)
    assert (live["whole"], live["tail"], live["search"]) == (LINES, LINES[-300_001:], [99_999])
    assert engines.has_drafts()
    assert engines.objects() == []

    log.finish()
    engines.wait_until_sealed()
    farm.restart_coordinator()

    assert readings(farm) == live
    assert [path.read_bytes() for path in engines.objects()] == [LINES]
    assert log.upload(len(LINES), b"late").status == 409


def test_a_download_goes_on_while_its_log_is_sealed(farm, engines):
    # More than the sockets hold, so the coordinator is in the middle of it.
    content = LINES * 16
    log = PlayedLog(farm, flags=engines.flags).write(content)
    with closing(http.client.HTTPConnection(urlsplit(farm.url).netloc)) as connection:
        connection.request("GET", LOG, headers={"Authorization": f"Bearer {farm.token}"})
        response = connection.getresponse()
        start = response.read(1000)

        log.finish()
        engines.wait_until_sealed()

        assert start + response.read() == content


def test_retention_removes_a_sealed_log(farm, engines):
    PlayedLog(farm, flags=engines.flags).write(LINES).finish()
    engines.wait_until_sealed()

    write_config(farm.config, {}, retention={"max_size": "1MiB"})
    farm.restart_coordinator()

    farm.coordinator.wait_for_output(re.compile("retention removed .* job 1, freeing 1.4 MiB"))
    assert engines.objects() == []
    assert b"retention removed" in farm.api("GET", LOG).body


@pytest.mark.parametrize("engines", [ON_POSTGRESQL], indirect=True)
def test_without_a_blob_store_a_shared_database_seals_into_the_data_folder(farm, engines):
    engines.blobs = farm.data / "blob-store"
    PlayedLog(farm, flags=engines.database).write(LINES).finish()
    engines.wait_until_sealed()
    assert farm.log(1) == LINES


@pytest.mark.parametrize("engines", ["sqlite"], indirect=True)
def test_a_lost_file_is_named_and_left_out_of_the_blob_store(farm, engines):
    log = PlayedLog(farm, flags=engines.flags).write(b"lost")
    (farm.data / "logs/0/1-1.log").write_bytes(b"l")

    log.finish()

    farm.coordinator.wait_for_output(re.compile("job 1 stays out .*1-1.log has only 1 of its 4"))
    assert engines.objects() == []


@pytest.mark.parametrize("engines", ["sqlite"], indirect=True)
def test_a_restored_backup_finds_its_sealed_logs_in_the_blob_store(farm, engines, tmp_path):
    PlayedLog(farm, flags=engines.flags).write(LINES).finish()
    engines.wait_until_sealed()
    kernelfarm("backup", "--data", farm.data, "--out", tmp_path / "backup")
    farm.coordinator.stop()
    farm.data = tmp_path / "restored"
    kernelfarm("restore", "--from", tmp_path / "backup", "--data", farm.data)

    files = ["--config", farm.config, "--data", farm.data, "--listen", "127.0.0.1:0"]
    assert "--blob-store" in kernelfarm("coordinator", *files, expect=2).stderr

    assert farm.start({}, workers=0, flags=engines.flags).log(1) == LINES
