"""A log by its lines: windows, search and download."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import cmake_project
from harness.played_worker import PlayedLog

LOG = "/api/v1/jobs/1/log"


@pytest.fixture
def log(farm):
    return PlayedLog(farm)


def test_the_summary_s_line_is_the_window_s_and_the_search_s(farm, repository):
    script = r"printf 'a\rb\r\n'; echo 'kernel.cu:7:1: error: no such kernel'; exit 1"
    repository.commit(cmake_project({"kernel.bin": script}))
    farm.start({"main": repository.track()})
    line = farm.build(expect="failed")["summary"]["errors"][0]["log_line"]

    window = farm.get(f"{LOG}/lines?first={line}&count=1").json

    assert "no such kernel" in window["lines"][0]["text"]
    assert window["complete"]
    assert {"checkout", "configure", "build"} <= {step["name"] for step in window["steps"]}
    assert line in farm.get(f"{LOG}/search?text=No%20Such%20Kernel").json["lines"]


def test_a_waiting_window_sees_the_open_line_grow(farm, log):
    log.write(b"one\ntw")
    assert farm.get(f"{LOG}/lines").json["line_count"] == 2
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(farm.get, f"{LOG}/lines?first=2&offset=6&wait=30")
        log.write(b"o\n\xff" + b"x" * 20_000)
        two, long = waiting.result().json["lines"]
    assert two == {"text": "two", "length": 3}
    assert long == {"text": "\ufffd" + "x" * 16_383, "length": 20_001}


def test_a_search_comes_in_pages(farm, log):
    log.write(b"a.*\nb\n" * 5001)
    page = farm.get(f"{LOG}/search?text=.*").json
    assert page["lines"] == list(range(1, 10_000, 2))
    rest = farm.get(f"{LOG}/search?text=.*&first={page['next']}").json
    assert rest == {"lines": [10_001], "next": None}


def test_a_download_is_an_attachment_of_the_exact_bytes(farm, log):
    log.write(b"<html>\xff\r\n")
    download = farm.get(f"{LOG}/download")
    assert download.body == b"<html>\xff\r\n"
    assert download.headers.get_content_disposition() == "attachment"
    assert download.headers.get_filename() == "job-1-attempt-1.log"


def test_bad_questions_are_refused_and_lines_past_the_end_are_none(farm, log):
    for query in ["lines?first=0", "lines?count=501", "search", f"search?text={'x' * 1001}"]:
        assert farm.api("GET", f"{LOG}/{query}").status == 400, query
    assert farm.api("GET", "/api/v1/jobs/2/log/lines").status == 404
    assert farm.get(f"{LOG}/lines?first=9").json["lines"] == []
