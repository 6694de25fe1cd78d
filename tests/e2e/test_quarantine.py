"""Steering jobs away from a worker on which they error."""

import re

from harness import cmake_project


def test_a_broken_worker_is_quarantined_and_its_jobs_are_built_elsewhere(farm, repository):
    repository.commit(cmake_project())
    farm.start({"main": repository.track()}, workers=0)
    farm.add_worker("good")
    farm.add_worker("broken").wait_for_output(re.compile("takes jobs"))
    spool = farm.worker_data("broken") / "spool"
    if spool.exists():
        spool.rename(spool.with_name("old-spool"))
    spool.write_text("a file, where it needs a folder")

    for _ in range(3):
        assert farm.worker("broken")["quarantined"] is None
        farm.cli("workers", "drain", "good")
        job = farm.submit()
        farm.wait_for(job, lambda job: job["attempt"] > 0, "has been tried")
        farm.cli("workers", "resume", "good")
        assert farm.wait(job)["worker"] == "good"

    assert "quarantined: 3 jobs in a row" in farm.cli("workers", "list").stdout
    farm.cli("workers", "drain", "good")
    waiting = farm.submit()
    assert "quarantined (broken: 3 jobs" in farm.job(waiting)["waiting_for"]
    farm.cli("workers", "resume", "broken")
    farm.wait_for(waiting, lambda job: job["attempt"] > 0, "has been tried")
