"""A real S3 store on loopback, which checks signatures."""

import atexit
import hmac
import http.client
import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, closing
from functools import cache
from hashlib import sha256
from pathlib import Path
from tempfile import mkdtemp
from urllib.parse import quote, urlencode
from uuid import uuid4
from xml.etree import ElementTree

from .tools import conda_program
from .waiting import PATIENCE_SECONDS, wait_until

BUCKET = "farm"
REGION = "us-east-1"
KEY_ID = "key-for-tests"
SECRET_KEY = "secret/for+tests"
SERVERS = ("master", "volume", "filer", "s3")


class SeaweedFs:
    """Runs from its creation until `close`. `location` and `env` are for a coordinator."""

    def __init__(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.process = None
        self._ports = _free_ports(
            [f"{server}.port{kind}" for server in SERVERS for kind in ("", ".grpc")]
        )
        self._address = f"127.0.0.1:{self._ports['s3.port']}"
        self.url = f"http://{self._address}"
        self.location = f"s3://{BUCKET}"
        self.env = {
            "AWS_ENDPOINT_URL": self.url,
            "AWS_ENDPOINT_URL_S3": "",
            "AWS_REGION": REGION,
            "AWS_ACCESS_KEY_ID": KEY_ID,
            "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
            "AWS_SESSION_TOKEN": "",
        }
        credentials = [{"accessKey": KEY_ID, "secretKey": SECRET_KEY}]
        identity = {"name": "farm", "credentials": credentials, "actions": ["Admin"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        try:
            self.start()
        except BaseException:
            self.close()
            raise

    def start(self):
        """Returns once the bucket takes objects. Later starts take the same ports and data."""
        if self.process:
            return self
        options = self._ports | {
            "dir": ".",
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "master.peers": "none",
            "master.telemetry": "false",
            "master.volumeSizeLimitMB": 64,
            "volume.max": 200,
            "volume.minFreeSpace": "100MiB",
            "volume.preStopSeconds": 0,
            "filer.localSocket": "filer.sock",
            "s3": "true",
            "s3.config": "s3.json",
            "s3.localSocket": "s3.sock",
            "s3.port.iceberg": 0,
        }
        command = [conda_program("weed", "seaweedfs", "seaweedfs=4.18"), "server"]
        command += [f"-{name}={value}" for name, value in options.items()]
        with (self.folder / "weed.log").open("ab") as log:
            self.process = subprocess.Popen(
                command,
                cwd=self.folder,
                env={"PATH": os.environ["PATH"], "HOME": str(self.folder)},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        wait_until(self._takes_objects, "SeaweedFS takes objects")
        return self

    def stop(self):
        """As a crash of the process does, which is quick and loses nothing."""
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process = None

    def close(self):
        self.stop()
        # It has no option for where these go.
        for port in self._ports.values():
            for leftover in Path("/tmp").glob(f"seaweedfs-*-{port}.sock"):
                leftover.unlink(missing_ok=True)

    def new_location(self):
        """A part of the bucket for one farm."""
        return f"{self.location}/{uuid4().hex}"

    def keys(self, location):
        """Those of the first thousand objects at a location, without its prefix."""
        prefix = self._prefix_of(location)
        listing = self.call("GET", "", **{"list-type": "2", "prefix": prefix})
        return {key.text.removeprefix(prefix) for key in _elements(listing, "Key")}

    def put(self, location, key, content):
        self.call("PUT", self._prefix_of(location) + key, content)

    def get(self, location, key):
        return self.call("GET", self._prefix_of(location) + key)

    def open_uploads(self):
        """The keys of the multipart uploads that were neither completed nor aborted."""
        return [key.text for key in _elements(self.call("GET", "", uploads=""), "Key")]

    def call(self, method, key, body=b"", **query):
        """One request that must succeed. Returns the reply's body."""
        status, reply = self._send(method, key, body, query)
        assert status < 300, reply
        return reply

    def _prefix_of(self, location):
        return f"{location}/".removeprefix(f"{self.location}/")

    def _takes_objects(self):
        assert self.process.poll() is None, (self.folder / "weed.log").read_text()[-4000:]
        try:
            self._send("PUT", "", b"", {})
            # A new master takes one write, and holds the next back for its first 15 s.
            return all(self._send("PUT", ".ready", b"x", {})[0] == 200 for _ in range(2))
        except ConnectionError:
            return False

    def _send(self, method, key, body, query):
        path = f"/{BUCKET}/{key}"
        query = urlencode(sorted(query.items()), quote_via=quote)
        headers = _signed_headers(method, self._address, path, query, body)
        connection = http.client.HTTPConnection(self._address, timeout=PATIENCE_SECONDS)
        with closing(connection):
            connection.request(method, f"{path}?{query}", body, headers)
            response = connection.getresponse()
            return response.status, response.read()


@cache
def shared_seaweedfs():
    """One for all the tests in this process that do not stop it."""
    folder = Path(mkdtemp(prefix="seaweedfs-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    server = SeaweedFs(folder)
    atexit.register(server.close)
    return server


def _free_ports(names):
    with ExitStack() as taken:
        sockets = [taken.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in names]
        return {name: each.getsockname()[1] for name, each in zip(names, sockets, strict=True)}


def _elements(xml, name):
    return ElementTree.fromstring(xml).iterfind(f".//{{*}}{name}")


def _signed_headers(method, host, path, query, body):
    """AWS Signature Version 4."""
    now = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    digest = sha256(body).hexdigest()
    headers = {"host": host, "x-amz-content-sha256": digest, "x-amz-date": now}
    names = ";".join(headers)
    lines = [f"{name}:{value}" for name, value in headers.items()]
    request = "\n".join([method, path, query, *lines, "", names, digest])
    scope = f"{now[:8]}/{REGION}/s3/aws4_request"
    claim = "\n".join(["AWS4-HMAC-SHA256", now, scope, sha256(request.encode()).hexdigest()])
    signature = f"AWS4{SECRET_KEY}".encode()
    for part in [*scope.split("/"), claim]:
        signature = hmac.digest(signature, part.encode(), "sha256")
    fields = f"Credential={KEY_ID}/{scope}, SignedHeaders={names}, Signature={signature.hex()}"
    return headers | {"authorization": f"AWS4-HMAC-SHA256 {fields}"}
