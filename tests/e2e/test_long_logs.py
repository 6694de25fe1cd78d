"""Logs of any bytes and any length."""

import re

import pytest
from harness import cmake_project

NOISE = "seq 50000"
ERROR = "echo 'kernel.cu:7:1: error: no such kernel'"


def test_any_bytes_in_a_line_of_any_length_arrive_unchanged(farm, repository):
    line = bytes(byte for byte in range(256) if byte not in b"\n\x1b") * 12_000
    repository.commit(cmake_project({"kernel.bin": 'cat "$2/line"; touch "$1"'}) | {"line": line})
    farm.start({"main": repository.track()})

    assert line in farm.log(farm.build()["id"])


@pytest.mark.parametrize(
    ("script", "kept"),
    [
        (f"{ERROR}; {NOISE}", True),
        (f"{NOISE}; {ERROR}; {NOISE}", False),
        (f"{NOISE}; {ERROR}", True),
        (f"{NOISE} | tr -d '\\n'; echo; {ERROR}", True),
    ],
    ids=["head", "middle", "tail", "after-one-long-line"],
)
def test_a_long_log_keeps_its_ends_and_the_summary_sees_it_all(farm, repository, script, kept):
    repository.commit(cmake_project({"kernel.bin": f"{script}; exit 1"}))
    farm.start({"main": repository.track(log_limit="32KiB")})

    job = farm.build(expect="failed")

    log = farm.log(job["id"]).decode()
    notice = re.search(r"^==> (\d+) bytes .* left out here.*\n", log, re.MULTILINE)
    assert int(notice[1]) > 200_000
    assert len(log) - len(notice[0]) <= 32 * 1024 + 1
    assert log.startswith("==> checkout")
    assert "build stopped" in log[notice.end() :]
    error = job["summary"]["errors"][0]
    assert "no such kernel" in error["message"]
    if kept:
        assert "no such kernel" in log.split("\n")[error["log_line"] - 1]
    else:
        assert error["log_line"] is None
