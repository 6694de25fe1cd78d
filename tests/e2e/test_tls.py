"""TLS, proxies, and the refusal of plain HTTP between machines."""

import os
import re
import signal
import ssl
from urllib.parse import urlsplit
from urllib.request import HTTPSHandler, ProxyHandler, Request, build_opener

import pytest
from harness import cmake_project, kernelfarm, write_config
from harness.certificates import Certificate
from harness.proxy import Proxy


@pytest.fixture
def authority(tmp_path):
    return Certificate.make(tmp_path, "authority")


@pytest.fixture
def certificate(authority):
    return authority.issue("coordinator", "IP:127.0.0.1,DNS:farm.test")


@pytest.fixture
def secure(farm, tracks, certificate):
    return farm.start(tracks, workers=0, flags=certificate.flags)


@pytest.fixture
def proxy():
    with Proxy() as proxy:
        yield proxy
        proxy.shutdown()


def test_a_worker_builds_over_tls_behind_a_proxy(secure, authority, proxy, repository, tmp_path):
    kernel = repository.path / "kernel"
    kernel.write_bytes(os.urandom(5_000_000))
    repository.commit(cmake_project({"kernel.bin": 'cp "$2/kernel" "$1"'}))
    proxy.port = urlsplit(secure.url).port
    trust = ["--tls-ca", authority.file]
    secure.add_worker("remote", *trust, url="https://farm.test", env=proxy.env(), wait=False)

    secure.cli("submit", "--track-id", "main", "compile-gpu", "--wait", *trust)
    secure.cli("job", "artifacts", 1, "--out", tmp_path / "out", *trust)

    assert (tmp_path / "out/kernel.bin").read_bytes() == kernel.read_bytes()
    assert {head.splitlines()[0] for head in proxy.heads} == {"CONNECT farm.test:443 HTTP/1.1"}


def test_another_client_is_served_with_tls_1_2(secure, authority):
    context = ssl.create_default_context(cafile=authority.file)
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    headers = {"Authorization": f"Bearer {secure.token}", "Content-Type": "application/json"}
    body = b'{"track_id":' + b" " * 60_000 + b'"main"}'
    opener = build_opener(ProxyHandler({}), HTTPSHandler(context=context))

    with opener.open(Request(f"{secure.url}/api/v1/jobs", body, headers)) as response:
        assert response.status == 201


def test_a_certificate_needs_the_systems_store_or_a_given_authority(secure, authority, tmp_path):
    saved = tmp_path / "saved by Notepad é.pem"
    saved.write_bytes(b"\xef\xbb\xbf" + authority.file.read_bytes().replace(b"\n", b"\r\n"))
    stranger = Certificate.make(tmp_path, "stranger")

    secure.cli("job", "list", "--tls-ca", saved)
    secure.cli("job", "list", env={"SSL_CERT_FILE": authority.file})
    for flags in ([], ["--tls-ca", stranger.file]):
        refused = secure.cli("job", "list", *flags, expect=3)
        assert "not trusted" in refused.stderr
        assert "--tls-fingerprint" in refused.stderr


def test_the_host_name_is_checked(secure, authority, proxy):
    proxy.port = urlsplit(secure.url).port
    flags = ["--coordinator", "https://wrong.test", "--tls-ca", authority.file]

    refused = secure.cli("job", "list", *flags, env=proxy.env(), expect=3)

    assert "not for wrong.test" in refused.stderr


def test_a_pinned_fingerprint_admits_only_its_certificate(secure, certificate, authority):
    logged = re.search(r"fingerprint is (\w+)", secure.coordinator.log)[1]

    for pin in (logged, certificate.fingerprint, f"{authority.fingerprint}, {logged}"):
        secure.cli("job", "list", "--tls-fingerprint", pin)
    wrong = secure.cli("job", "list", "--tls-fingerprint", authority.fingerprint, expect=3)
    short = secure.cli("job", "list", "--tls-fingerprint", logged[2:], expect=2)

    assert "not pinned" in wrong.stderr
    assert "64 hex digits" in short.stderr


def test_the_doctor_verifies_the_certificate(secure, certificate):
    doctor = ["doctor", "--coordinator", secure.url]

    pinned = kernelfarm(*doctor, "--tls-fingerprint", certificate.fingerprint, expect=None)

    assert f"{secure.url} answers" in pinned.stdout
    assert "not trusted" in kernelfarm(*doctor, expect=3).stdout


def test_a_reload_takes_a_renewed_certificate(secure, authority):
    renewed = authority.issue("coordinator", "IP:127.0.0.1")

    os.kill(secure.coordinator.process.pid, signal.SIGHUP)
    secure.coordinator.wait_for_output(re.compile("reloaded"))

    secure.cli("job", "list", "--tls-fingerprint", renewed.fingerprint)


def test_plain_http_to_a_tls_port_is_told_to_use_https(secure):
    plain = secure.url.replace("https", "http")

    assert "https://" in secure.cli("job", "list", "--coordinator", plain, expect=2).stderr


def test_a_coordinator_does_not_start_unsafely(tracks, certificate, authority, tmp_path):
    config = write_config(tmp_path / "farm.yaml", tracks)
    command = ["coordinator", "--config", config, "--data", tmp_path / "data", "--listen"]
    cert = ["127.0.0.1:0", "--tls-cert", certificate.file]

    for flags, complaint in [
        (["0.0.0.0:0"], "--allow-plain-http"),
        (cert, "need each other"),
        ([*cert, "--tls-key", authority.key], "is not the certificate's"),
        ([*cert, "--tls-key", config], "no usable private key"),
    ]:
        assert complaint in kernelfarm(*command, *flags, expect=2).stderr


def test_plain_http_to_another_machine_needs_the_flag(farm, tracks, proxy):
    farm.start(tracks, workers=0)
    proxy.port = urlsplit(farm.url).port
    remote = ["--coordinator", "http://farm.test"]
    worker = ["worker", "--data", farm.folder / "w", "--token-file", farm.data / "enrol.token"]

    for command in (["job", "list"], worker):
        refused = farm.cli(*command, *remote, env=proxy.env(), expect=2)
        assert "--allow-plain-http" in refused.stderr
    farm.cli("job", "list", env=proxy.env())
    assert proxy.heads == []

    farm.cli("job", "list", *remote, "--allow-plain-http", env=proxy.env())
    assert proxy.heads[0].startswith("GET http://farm.test:80/api/v1/jobs")


def test_a_proxys_refusal_is_named_without_the_password(proxy):
    env = proxy.env("mistaken") | {"KERNELFARM_TOKEN": "any"}

    refused = kernelfarm("job", "list", "--coordinator", "https://farm.test", env=env, expect=3)

    assert "407" in refused.stderr
    assert "mistaken" not in refused.stderr
