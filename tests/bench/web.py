"""One HTTP client for both sides of a comparison."""

import json
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPResponse
from typing import Any

from .processes import PATIENCE_SECONDS


@dataclass(frozen=True)
class Site:
    """Makes a new connection for each request. A refusal ends the benchmark."""

    address: str  # HOST:PORT
    headers: dict[str, str] = field(default_factory=dict)

    @contextmanager
    def open(self, path: str, body: object = None) -> Iterator[HTTPResponse]:
        """A GET, or a POST if there is a body."""
        method, sent = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        headers = {"Content-Type": "application/json", **self.headers}
        with closing(HTTPConnection(self.address, timeout=PATIENCE_SECONDS)) as connection:
            connection.request(method, path, sent, headers)
            response = connection.getresponse()
            if response.status >= 300:
                sys.exit(f"{method} {path} gave {response.status}: {response.read()!r}")
            yield response

    def json(self, path: str, body: object = None) -> Any:
        with self.open(path, body) as response:
            return json.load(response)

    def size_of(self, path: str) -> int:
        """Downloads it, and keeps nothing."""
        with self.open(path) as response:
            return sum(map(len, iter(lambda: response.read(1 << 20), b"")))
