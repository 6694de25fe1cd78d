"""Hand-signed webhooks of both kinds, and the statuses that go back."""

import hashlib
import hmac
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from harness import cmake_project, kernelfarm, wait_until, write_config

SECRET = "a secret"
REPOSITORY = {"full_name": "render/kernels"}
A, B, C, D = (digit * 40 for digit in "abcd")


class StatusHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        status = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        is_down = self.server.is_down
        seen = status | {"path": self.path, "token": self.headers["Authorization"]}
        (self.server.refused if is_down else self.server.statuses).append(seen)
        self.send_response(503 if is_down else 201)
        self.end_headers()


class Forge(ThreadingHTTPServer):
    def __init__(self, kind, farm):
        super().__init__(("127.0.0.1", 0), StatusHandler)
        self.kind, self.farm = kind, farm
        self.is_down, self.statuses, self.refused = False, [], []

    def connect(self, track, *, workers=0, reports=False, **keys):
        (self.farm.folder / "hook.secret").write_text(f"{SECRET}\r\n")
        (self.farm.folder / "forge.token").write_text("forge-token\n")
        if reports:
            keys |= {
                "api_url": f"http://127.0.0.1:{self.server_port}/api/",
                "token_file": "forge.token",
                "public_url": "https://farm.invalid/",
            }
        hook = {"kind": self.kind, "secret_file": "hook.secret", "track": "main", **keys}
        self.farm.start({"main": track}, workers=workers, hooks={"forge": hook})

    def send(self, event, payload, secret=SECRET):
        body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        digest = hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()
        headers = {
            "gitea": {"X-Gitea-Event": event, "X-Gitea-Signature": digest},
            "github": {"X-GitHub-Event": event, "X-Hub-Signature-256": f"sha256={digest}"},
        }[self.kind]
        return self.farm.api("POST", "/hooks/forge", body, token=None, headers=headers)

    def deliver(self, event, **payload):
        """Returns the ids of the jobs that it started."""
        response = self.send(event, {"repository": REPOSITORY} | payload)
        assert response.status == 200, response.body
        assert bool(response.json["job_ids"]) != bool(response.json["reason"])
        return response.json["job_ids"]

    def push(self, before, after, ref="refs/heads/main", **payload):
        return self.deliver("push", ref=ref, before=before, after=after, **payload)

    def pull(self, commit, author="author", source="render/kernels", action=None, time=None):
        pull_request = {
            "user": {"login": author},
            "updated_at": time,
            "head": {"sha": commit, "ref": "topic", "repo": {"full_name": source}},
            "base": {"ref": "main", "repo": REPOSITORY},
        }
        action = action or {"gitea": "synchronized", "github": "synchronize"}[self.kind]
        return self.deliver("pull_request", action=action, number=7, pull_request=pull_request)

    def comment(self, author, body, time=None):
        comment = {"user": {"login": author}, "body": body, "created_at": time}
        issue = {"number": 7, "state": "open", "pull_request": {}}
        return self.deliver("issue_comment", action="created", issue=issue, comment=comment)


@pytest.fixture(params=["gitea", "github"])
def forge(request, farm):
    with Forge(request.param, farm) as forge:
        threading.Thread(target=forge.serve_forever, args=[0.02], daemon=True).start()
        yield forge
        forge.shutdown()


def test_bad_and_irrelevant_deliveries_start_nothing(forge, farm, repository):
    forge.connect(repository.track(), repository="render/kernels")
    push = {"ref": "refs/heads/main", "after": A, "repository": REPOSITORY}
    assert forge.send("push", push, secret="another").status == 401
    assert farm.api("POST", "/hooks/forge", push, token=None).status == 401
    assert farm.api("POST", "/hooks/other", push, token=None).status == 404
    assert farm.api("POST", "/hooks/forge", headers={"Content-Length": "9000000"}).status == 413
    for malformed in (b"payload=%7B", b"[" * 100_000, push | {"after": "--help"}, {"ref": 1}):
        assert forge.send("push", malformed).status == 400
    assert not forge.deliver("ping")
    assert not forge.push(A, "0" * 40)
    assert not forge.push(A, B, ref="refs/tags/main")
    assert not forge.push(A, B, ref="refs/heads/other")
    assert not forge.push(A, B, repository={"full_name": "render/other"})
    assert not forge.pull(A, action="closed")
    assert farm.get("/api/v1/jobs").json["jobs"] == []


def test_only_the_newest_push_is_built_once_on_each_platform(forge, farm, repository):
    forge.connect(repository.track(platforms={"linux-amd64": {}, "windows-arm64": {}}))
    older = forge.push(B, C)
    platforms = [(job["platform"], job["architecture"]) for job in map(farm.job, older)]
    assert platforms == [("linux", "amd64"), ("windows", "arm64")]
    farm.restart_coordinator()
    assert not forge.push(B, C)
    newer = forge.push(C, D)
    assert not forge.push(A, B)
    states = [farm.job(job)["state"] for job in older + newer]
    assert states == ["cancelled", "cancelled", "queued", "queued"]
    assert forge.push(D, C), "a forced push may return to an old commit"


def test_a_late_delivery_of_a_pull_request_is_known_by_its_time(forge, farm, repository):
    forge.connect(repository.track())
    [newer] = forge.pull(B, time="2026-03-01T09:30:05Z")
    assert not forge.pull(A, time="2026-03-01T10:30:00+01:00")
    assert farm.job(newer)["state"] == "queued"


def test_a_fork_needs_an_allowed_author_or_comment(forge, farm, repository):
    forge.connect(repository.track(), allowed_users=["Maintainer"])
    assert not forge.pull(A, source="author/kernels", time="2026-03-01T09:30:00Z")
    assert not forge.comment("author", "/kernelfarm build")
    assert not forge.comment("maintainer", "Do not say /kernelfarm build")
    assert not forge.comment("maintainer", "/kernelfarm build", time="2026-03-01T09:29:00Z")
    [job] = forge.comment("maintainer", "Looks safe.\r\n/kernelfarm build\r\n")
    assert (farm.job(job)["patch_id"], farm.job(job)["commit_id"]) == (7, A)
    assert not forge.pull(B, source="author/kernels")
    assert not forge.comment("maintainer", "Looks safe.\r\n/kernelfarm build\r\n")
    assert forge.pull(C, author="maintainer", source="maintainer/kernels")


def test_statuses_arrive_in_order_after_an_outage_and_a_restart(forge, farm, repository):
    good = repository.commit(cmake_project())
    bad = repository.patch(7, cmake_project({"k.bin": "echo 'a.cu(3): error: no such'; false"}))
    repository.commit({"later": "The branch has moved on."})
    forge.is_down = True
    forge.connect(repository.track(), workers=1, reports=True)
    [pushed] = forge.push(A, good)
    assert farm.wait(pushed)["commit_id"] == good
    [pulled] = forge.pull(bad)
    assert farm.wait(pulled, "failed")["summary"]["branch"]["job_id"] == pushed
    wait_until(lambda: forge.refused, "a status is refused")
    farm.coordinator.stop()
    forge.is_down = False
    farm.start_coordinator()

    def statuses_of(commit):
        path = f"/api/repos/render/kernels/statuses/{commit}"
        return [status for status in forge.statuses if status["path"] == path]

    wait_until(lambda: len(forge.statuses) == 4, "all statuses arrive")
    assert [status["state"] for status in statuses_of(good)] == ["pending", "success"]
    pending, final = statuses_of(bad)
    assert (pending["state"], final["state"]) == ("pending", "failure")
    assert "error: no such" in final["description"]
    assert final["target_url"] == f"https://farm.invalid/#/jobs/{pulled}"
    assert final["context"] == "kernelfarm/main"
    assert final["token"].endswith(" forge-token")

    retry = farm.api("POST", f"/api/v1/jobs/{pulled}/retry").json["id"]
    wait_until(lambda: len(statuses_of(bad)) == 4, "the retry reports too")
    assert statuses_of(bad)[-1]["target_url"].endswith(f"/{retry}")


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"track": "mian"}, "unknown track `mian`"),
        ({"kind": "gitlab"}, "unknown kind `gitlab`"),
        ({"api_url": "https://forge.invalid"}, "need each other"),
        ({"public_url": "farm.invalid"}, "not a plain web address"),
    ],
)
def test_a_wrong_hook_is_refused_at_the_start(farm, repository, keys, complaint):
    hook = {"kind": "gitea", "secret_file": "hook.secret", "track": "main"} | keys
    write_config(farm.config, {"main": repository.track()}, hooks={"forge": hook})
    files = ["--config", farm.config, "--data", farm.data]
    outcome = kernelfarm("coordinator", *files, "--listen", "127.0.0.1:0", expect=2)
    assert complaint in outcome.stderr
