"""What the coordinator does for browsers: the page's files, cookies, events and tracks."""

import http.client
import json
import sqlite3
from contextlib import ExitStack, closing, contextmanager
from urllib.parse import urlsplit

import pytest
from harness import cmake_project, wait_until
from harness.waiting import PATIENCE_SECONDS

SESSION = "/api/v1/session"
CSRF = {"X-Kernelfarm-Csrf": "1"}
JOB = {"track_id": "main"}


@pytest.fixture
def idle(farm, repository):
    return farm.start({"main": repository.track()}, workers=0)


def make_token(farm, *scopes, **fields):
    request = {"name": "person", "scopes": scopes, **fields}
    return farm.api("POST", "/api/v1/tokens", request).json["token"]


def sign_in(farm, token=None):
    """Returns the header that a browser would send from then on."""
    response = farm.api("POST", SESSION, token=token or farm.token)
    assert response.status == 200, response.body
    return {"Cookie": "theme=dark; " + response.headers["Set-Cookie"].split(";")[0]}


def ask(farm, headers, method="GET", path="/api/v1/jobs", body=None):
    return farm.api(method, path, body, token=None, headers=headers)


@contextmanager
def events(farm, headers):
    """Gives the subjects of the events, as they arrive."""
    connection = http.client.HTTPConnection(urlsplit(farm.url).netloc, timeout=PATIENCE_SECONDS)
    with closing(connection):
        connection.request("GET", "/api/v1/events", headers=headers)
        with connection.getresponse() as stream:
            assert stream.headers["Content-Type"] == "text/event-stream"
            assert stream.headers["X-Accel-Buffering"] == "no"
            yield (json.loads(line[5:])["subject"] for line in stream if line.startswith(b"data:"))


@pytest.mark.parametrize("path", ["/", "/assets/app.js", "/assets/app.css", "/assets/icon.svg"])
def test_the_page_needs_no_token_and_is_guarded_and_cached(idle, path):
    response = ask(idle, {}, path=path)
    assert response.status == 200
    assert response.body
    assert "default-src 'none'; script-src 'self';" in response.headers["Content-Security-Policy"]
    assert response.headers["X-Content-Type-Options"] == "nosniff"
    assert ask(idle, {"If-None-Match": response.headers["ETag"]}, path=path).status == 304


def test_a_folder_replaces_the_pages_own_files_and_shows_no_others(farm, repository, tmp_path):
    (tmp_path / "app.js").write_text("edited")
    (tmp_path / "notes.txt").write_text("private")
    farm.start({"main": repository.track()}, workers=0, flags=["--dashboard-dir", tmp_path])
    assert farm.get("/assets/app.js").body == b"edited"
    assert b"assets/app.js" in farm.get("/").body
    assert farm.api("GET", "/assets/notes.txt").status == 404


def test_the_cookie_is_guarded_and_is_no_token(idle):
    cookie, *attributes = idle.api("POST", SESSION).headers["Set-Cookie"].split("; ")
    secret = cookie.split("=")[1]
    assert set(attributes) == {"Max-Age=1209600", "HttpOnly", "SameSite=Strict"}
    assert idle.api("GET", "/api/v1/jobs", token=secret).status == 401
    assert ask(idle, {"Cookie": cookie}, "POST", SESSION).status == 403
    assert ask(idle, {"Cookie": cookie} | CSRF, "POST", SESSION).status == 401
    files = [path for path in idle.data.iterdir() if path.is_file()]
    assert not any(secret.encode() in path.read_bytes() for path in files)
    proxied = idle.api("POST", SESSION, headers={"X-Forwarded-Proto": "https"})
    assert proxied.headers["Set-Cookie"].endswith("; Secure")


def test_a_session_survives_a_restart_and_ends_on_signing_out(idle):
    cookie = sign_in(idle)
    idle.restart_coordinator()
    assert ask(idle, cookie, path=SESSION).json["name"] == "admin"
    assert ask(idle, cookie, "DELETE", SESSION).status == 403
    assert "Max-Age=0" in ask(idle, cookie | CSRF, "DELETE", SESSION).headers["Set-Cookie"]
    assert ask(idle, cookie).status == 401
    assert ask(idle, cookie, path=SESSION).json["name"] is None


def test_a_session_expires(idle):
    cookie = sign_in(idle)
    idle.coordinator.stop()
    files = (path for path in idle.data.iterdir() if path.is_file())
    database = next(path for path in files if path.read_bytes().startswith(b"SQLite format"))
    with closing(sqlite3.connect(database)) as sql, sql:
        sql.execute("UPDATE browser_sessions SET expires_at = expires_at - 14 * 86400000")
    idle.start_coordinator()
    assert ask(idle, cookie).status == 401


def test_a_session_expires_with_its_token(idle):
    cookie = sign_in(idle, make_token(idle, "read", expires_in_seconds=5))
    wait_until(lambda: ask(idle, cookie).status == 401, "the session ends")


def test_a_session_has_its_tokens_scopes(idle):
    cookie = sign_in(idle, make_token(idle, "read"))
    assert ask(idle, cookie, path=SESSION).json["scopes"] == ["read"]
    assert ask(idle, cookie).status == 200
    assert ask(idle, cookie | CSRF, "POST", body=JOB).status == 403
    assert idle.get(SESSION).json["scopes"] == ["read", "submit", "operate", "invoke", "admin"]


def test_anonymous_reading_shows_in_the_session_and_outlasts_a_stale_cookie(farm, repository):
    farm.start({"main": repository.track()}, workers=0, flags=["--anonymous-read"])
    stale = {"Cookie": "kernelfarm_session=stale"}
    assert ask(farm, stale, path=SESSION).json["scopes"] == ["read"]
    assert ask(farm, stale).status == 200
    enrol_token = (farm.data / "enrol.token").read_text().strip()
    assert farm.api("POST", SESSION, token=enrol_token).status == 403


def test_requests_from_other_sites_are_refused(idle):
    cookie = sign_in(idle)
    assert ask(idle, cookie, "POST", body=JOB).status == 403
    for site in ("cross-site", "same-site"):
        assert ask(idle, cookie | CSRF | {"Sec-Fetch-Site": site}, "POST", body=JOB).status == 403
    assert ask(idle, cookie).json["jobs"] == []
    assert ask(idle, cookie | CSRF, "POST", body=JOB).status == 201


def test_events_tell_of_jobs_and_end_with_the_token(idle):
    cookie = sign_in(idle, make_token(idle, "read"))
    with events(idle, cookie) as subjects:
        idle.submit()
        assert "jobs" in subjects
        idle.api("POST", "/api/v1/tokens/person/revoke")
        assert "audit" not in list(subjects)
    assert ask(idle, cookie).status == 401


def test_events_tell_of_a_worker_that_falls_silent(farm, repository):
    farm.start({"main": repository.track()}, flags=["--lease-seconds", 3])
    with events(farm, sign_in(farm)) as subjects:
        assert "workers" in subjects
        farm.workers["worker-1"].kill()
        while farm.worker("worker-1")["online"]:
            assert "workers" in subjects


def test_open_streams_hold_no_threads(idle):
    cookie = sign_in(idle)
    with ExitStack() as stack:
        streams = [stack.enter_context(events(idle, cookie)) for _ in range(50)]
        idle.submit()
        assert all("jobs" in subjects for subjects in streams)


def test_tracks_show_their_history_and_no_secrets(farm, repository):
    repository.commit(cmake_project())
    private = repository.track() | {"repository": "https://example.invalid/a.git?key=secret"}
    farm.start({"main": repository.track(), "private": private})
    job = farm.build()
    main, private = farm.get("/api/v1/tracks").json["tracks"]
    [recent] = main["recent"]
    assert (recent["id"], recent["commit_id"]) == (job["id"], job["commit_id"])
    assert main["typical_seconds"] == recent["seconds"] > 0
    assert private["repository"] == "https://example.invalid/a.git"
    assert private["typical_seconds"] is None
