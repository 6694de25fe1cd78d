"""What is too large, too slow or too many is refused, and others are still served."""

import select
import socket
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

import pytest
from harness import cmake_project, wait_until
from harness.certificates import Certificate
from harness.waiting import PATIENCE_SECONDS


@pytest.fixture
def start(farm, repository):
    repository.commit(cmake_project())
    return lambda *flags: farm.start({"main": repository.track()}, workers=0, flags=flags)


def connect(farm, source="127.0.0.1"):
    address = ("127.0.0.1", urlsplit(farm.url).port)
    return socket.create_connection(address, PATIENCE_SECONDS, (source, 0))


def ask_health(connection):
    connection.sendall(b"GET /healthz HTTP/1.1\r\nHost: farm\r\n\r\n")
    return connection.recv(4096)


def post_head(farm, length):
    fields = f"Authorization: Bearer {farm.token}\r\nContent-Length: {length}\r\n"
    return f"POST /api/v1/jobs HTTP/1.1\r\n{fields}Content-Type: application/json\r\n\r\n".encode()


def is_dropped_while_trickling(farm, opening):
    with connect(farm) as slow, suppress(ConnectionError):
        slow.sendall(opening)
        for _ in range(300):
            if select.select([slow], [], [], 0.1)[0]:
                return slow.recv(1) == b""
            slow.sendall(b"a")
        return False
    return True


def test_oversized_requests_are_refused(start):
    farm = start()

    headers = farm.api("GET", "/healthz", headers={"X-Padding": "a" * 70_000})
    deep = farm.api("POST", "/api/v1/jobs", b"[" * 30_000 + b"]" * 30_000)
    with connect(farm) as connection:
        connection.sendall(post_head(farm, 1 << 40))
        before_any_body = connection.recv(4096)

    assert headers.status == 413
    assert (deep.status, b"nests deeper" in deep.body) == (400, True)
    assert before_any_body.startswith(b"HTTP/1.1 413")
    assert farm.get("/api/v1/jobs").json["jobs"] == []


def test_a_trickled_head_or_body_is_dropped(start):
    farm = start("--slow-client-seconds", 1)

    assert is_dropped_while_trickling(farm, b"GET /healthz HTTP/1.1\r\nX-Slow: ")
    assert is_dropped_while_trickling(farm, post_head(farm, 10_000))
    assert farm.get("/api/v1/jobs").json["jobs"] == []


def test_a_trickled_handshake_is_dropped(start, tmp_path):
    farm = start("--slow-client-seconds", 1, *Certificate.make(tmp_path, "farm").flags)
    head_of_a_long_record = b"\x16\x03\x01\x10\x00"

    assert is_dropped_while_trickling(farm, head_of_a_long_record)


def test_stalled_handshakes_hold_up_nobody(start, tmp_path):
    certificate = Certificate.make(tmp_path, "farm")
    farm = start("--slow-client-seconds", 3600, *certificate.flags)

    with ExitStack() as held:
        for _ in range(100):
            held.enter_context(connect(farm)).sendall(b"\x16")
        farm.cli("job", "list", "--tls-fingerprint", certificate.fingerprint)


def test_connections_are_limited_for_each_peer_and_in_all(start):
    farm = start("--max-peer-connections", 2, "--max-connections", 3)

    with ExitStack() as held:
        sources = ["127.0.0.1"] * 3 + ["127.0.0.2"] * 2
        answers = [ask_health(held.enter_context(connect(farm, each))) for each in sources]

    assert [int(answer.split()[1]) for answer in answers] == [200, 200, 429, 200, 429]
    assert b"--max-peer-connections" in answers[2]
    assert b"--max-connections" in answers[4]
    wait_until(lambda: farm.api("GET", "/healthz").status == 200, "there is room again")
