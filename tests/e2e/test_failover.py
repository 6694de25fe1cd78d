"""Clients with several URLs, each of which is a link that can break."""

from contextlib import closing

import pytest
from harness import cmake_project
from harness.link import Link
from harness.powershell import pwsh

SIZE = 8_000_000


@pytest.fixture
def link(farm, repository):
    """The first of the clients' two ways to a farm, whose job 1 has a large artifact."""
    repository.commit(cmake_project({"large.bin": f'head -c {SIZE} /dev/urandom > "$1"'}))
    farm.start({"main": repository.track()}).build()
    with closing(Link(farm.url)) as link:
        yield link


def both(farm, link):
    return farm.client_env | {"KERNELFARM_URL": f"{link.url},{farm.url}"}


def job_ids(farm):
    return [job["id"] for job in farm.get("/api/v1/jobs").json["jobs"]]


def test_the_command_line_moves_on_in_a_retry_and_in_a_download(farm, link, tmp_path):
    link.lose_reply(b"/retry ")
    farm.cli("job", "retry", 1, env=both(farm, link))
    assert (link.replies_lost, job_ids(farm)) == (1, [2, 1])

    link.cut_after(SIZE // 2)
    farm.cli("job", "artifacts", 1, "--out", tmp_path / "out", env=both(farm, link))
    assert (tmp_path / "out/large.bin").read_bytes() == farm.artifacts(1)["large.bin"]


@pytest.mark.extended
def test_powershell_moves_on_in_a_submission_in_a_download_and_past_a_hang(farm, link, tmp_path):
    link.lose_reply(b"POST /api/v1/jobs ")
    link.cut_after(SIZE // 2)
    script = """
        $seen.job = (Submit-FarmJob main).Id
        Connect-Farm
        $seen.size = (Save-FarmArtifact 1 $given.out).Length
        Connect-Farm $given.hung, $given.live
        $seen.retried = (Restart-FarmJob 1).Id
    """
    with closing(Link(farm.url)) as hung:
        hung.stall()
        seen = pwsh(script, both(farm, link), out=tmp_path / "out", hung=hung.url, live=farm.url)

    assert seen == {"job": 2, "size": SIZE, "retried": 3}
    assert (link.replies_lost, job_ids(farm)) == (1, [3, 2, 1])
