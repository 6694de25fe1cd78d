"""Random faults on a busy farm, and the audit of what the farm made of its jobs."""

import hashlib
import random
import time
from collections import Counter
from contextlib import suppress

from .faults import attempt_log, parts_in, print_part
from .link import Link
from .projects import cmake_project
from .waiting import wait_until

WORKERS = 3
TRACKS = 5
PARTS = 3
LEASE_SECONDS = 4
MEAN_PAUSE_SECONDS = 0.15
STEP_LINES = [b"checkout", b"provision", b"configure", b"build", b"collect"]


class NoServiceError(Exception):
    """No coordinator could serve a call just now."""


def artifacts_of(track):
    return {
        f"{part}.bin": "".join(f"{track} {part} {n}\n" for n in range(1, 5001)).encode()
        for part in range(PARTS)
    }


class Chaos:
    """The seed fixes the faults, their targets and their lengths, but not what each one hits."""

    weights = (
        ("lost reply", 33),
        ("cut", 25),
        ("stall", 25),
        ("coordinator killed", 8),
        ("worker killed", 8),
        ("cut beyond the lease", 1),
    )

    def __init__(self, farm, repository, seed):
        self.farm = farm
        self.random = random.Random(seed)
        self.tally = Counter()
        self.acknowledged = {}
        self.tracks = {}
        self.unfinished = set()
        self.endings = {}
        self.logs_seen = {}
        self.mend_at = {}
        self.links = {}

        scripts = {
            f"{part}.bin": f'sleep 0.1; {print_part(part)}; seq -f "$TRACK {part} %.0f" 5000 > "$1"'
            for part in range(PARTS)
        }
        repository.commit(cmake_project(scripts, in_order=True))
        tracks = {f"t{n}": repository.track(env={"TRACK": f"t{n}"}) for n in range(TRACKS)}
        farm.start(tracks, workers=0, flags=["--lease-seconds", LEASE_SECONDS])
        for number in range(WORKERS):
            name, urls = f"worker-{number + 1}", farm.url.split(",")
            self.links[name] = [Link(url) for url in (urls[::-1] if number % 2 else urls)]
            farm.add_worker(name, url=",".join(link.url for link in self.links[name]))

    def close(self):
        for links in self.links.values():
            for link in links:
                link.close()

    def run(self, faults):
        """Keeps every worker busy through the faults, and then lets the farm finish."""
        for _ in range(faults):
            with suppress(NoServiceError):
                while len(self.unfinished) <= WORKERS:
                    self._submit()
            time.sleep(self.random.uniform(0, 2 * MEAN_PAUSE_SECONDS))
            fault = self._draw()
            self.tally[fault] += 1
            self._strike(fault)
            with suppress(NoServiceError):
                self._tend()
        self._finish()

    def _finish(self):
        wait_until(lambda: self._tend() or not self.unfinished, "every job has ended")

    def _submit(self):
        """Sends each job twice under one key. If that breaks off, the next call repeats it."""
        number = len(self.tracks)
        request, key = {"track_id": f"t{number % TRACKS}"}, {"Idempotency-Key": f"job-{number}"}
        for _ in range(2):
            job_id = self.farm.api("POST", "/api/v1/jobs", request, headers=key).json["id"]
            assert self.acknowledged.setdefault(number, job_id) == job_id, "a key made two jobs"
        assert job_id not in self.tracks
        self.tracks[job_id] = request["track_id"]
        self.unfinished.add(job_id)

    def _draw(self):
        return self.random.choices(*zip(*self.weights, strict=True))[0]

    def _strike(self, fault):
        name = self.random.choice(list(self.links))
        seconds = self.random.uniform(0.02, 0.5)
        if fault == "lost reply":
            for link in self.links[name]:
                link.lose_reply()
        elif fault == "coordinator killed":
            self.farm.coordinator.kill()
            time.sleep(seconds / 2)
            self.farm.start_coordinator()
        elif fault == "worker killed":
            self.farm.workers[name].check_running()
            self.farm.workers[name].kill()
            self.farm.workers[name].start()
        else:
            for link in self.links[name]:
                link.stall() if fault == "stall" else link.cut()
            until = time.monotonic() + (2 * LEASE_SECONDS if "lease" in fault else seconds)
            self.mend_at[name] = max(until, self.mend_at.get(name, 0))

    def _tend(self):
        """Mends the links that are due, and notes what a user could see now."""
        for name, due in list(self.mend_at.items()):
            if due <= time.monotonic():
                for link in self.links[name]:
                    link.mend()
                del self.mend_at[name]
        for worker in self.farm.get("/api/v1/workers").json["workers"]:
            self.farm.workers[worker["name"]].check_running()
            if worker.get("quarantined"):
                self.farm.cli("workers", "resume", worker["name"], expect=None)
        for job_id in list(self.unfinished):
            job = self.farm.job(job_id)
            if job["state"] == "running":
                attempt = (job_id, job["attempt"])
                log = attempt_log(self.farm, *attempt)
                assert log.startswith(self.logs_seen.get(attempt, b"")), f"{attempt} lost log"
                self.logs_seen[attempt] = log
            elif job["state"] != "queued":
                self.endings[job_id] = job
                self.unfinished.remove(job_id)

    def audit(self):
        """Checks every job, and returns the counts of faults, jobs and attempts."""
        assert self._listed_jobs() == sorted(self.tracks), "a job was lost, or made twice"
        for job_id, ending in self.endings.items():
            assert self.farm.job(job_id) == ending, f"job {job_id} changed after its end"
            self._audit_attempts(ending)
            if ending["state"] == "succeeded":
                self._audit_results(ending)
            self.tally[f"jobs {ending['state']}"] += 1
        return dict(sorted(self.tally.items()))

    def _listed_jobs(self):
        ids, query = [], ""
        while page := self.farm.get(f"/api/v1/jobs{query}").json["jobs"]:
            ids += [job["id"] for job in page]
            query = f"?cursor={ids[-1]}"
        return sorted(ids)

    def _audit_attempts(self, job):
        states = [attempt["state"] for attempt in job["attempts"]]
        assert states[:-1] == ["errored"] * (len(states) - 1), job
        assert states[-1] == job["state"] and len(states) <= 3, job
        assert job["state"] == "succeeded" or states == ["errored"] * 3, job
        for attempt in job["attempts"]:
            log = attempt_log(self.farm, job["id"], attempt["number"])
            assert len(log) == attempt["log_size"], job
            assert log.startswith(self.logs_seen.get((job["id"], attempt["number"]), b"")), job
            assert parts_in(log) <= PARTS, job
            if attempt["state"] == "errored":
                causes = [cause for cause in ("restarted", "lease") if cause in attempt["reason"]]
                assert causes, f"an attempt was lost to something other than a lost worker: {job}"
                self.tally[f"attempts lost ({causes[0]})"] += 1

    def _audit_results(self, job):
        log = self.farm.log(job["id"])
        assert parts_in(log) == PARTS, job
        assert [line[4:] for line in log.splitlines() if line[4:] in STEP_LINES] == STEP_LINES
        expected = artifacts_of(self.tracks[job["id"]])
        assert self.farm.artifacts(job["id"]) == expected, job
        assert {each["path"]: each["sha256"] for each in job["artifacts"]} == {
            path: hashlib.sha256(content).hexdigest() for path, content in expected.items()
        }
