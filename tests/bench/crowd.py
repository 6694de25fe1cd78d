"""Simulated workers: real connections and real long polls, but no builds."""

import asyncio
import json
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

SDKS = [("cuda", "12.8.93"), ("cuda", "11.8.89"), ("hip", "5.7.31921"), ("optix", "8.0.0")]
FACTS = {
    "service_env_id": "LOCAL",
    "platform": "linux-amd64",
    "version": "0.1.0",
    "cores": 32,
    "memory_bytes": 128 << 30,
    "sdks": [{"name": name, "version": version} for name, version in SDKS],
    "sandboxed": True,
    "helps": True,
    "workspaces": ["main", "endless"],
}
ENDLESS_TRACK = "endless"


class Connection:
    """Kept open from call to call."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer

    async def call(self, token: str, path: str, body: object = None) -> bytes:
        """A GET, or a POST if there is a body. Raises if it is refused."""
        method, sent = ("GET", "") if body is None else ("POST", json.dumps(body))
        self._writer.write(
            f"{method} /api/v1/{path} HTTP/1.1\r\nHost: farm\r\nAuthorization: Bearer {token}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(sent)}\r\n\r\n{sent}".encode()
        )
        head = (await self._reader.readuntil(b"\r\n\r\n")).lower()
        length = int(head.partition(b"content-length:")[2].split()[0])
        reply = await self._reader.readexactly(length)
        if not head.startswith(b"http/1.1 2"):
            raise RuntimeError(f"{method} {path} was refused: {reply.decode()}")
        return reply


@asynccontextmanager
async def connect(address: str) -> AsyncIterator[Connection]:
    reader, writer = await asyncio.open_connection(*address.split(":"))
    try:
        yield Connection(reader, writer)
    finally:
        writer.close()


@dataclass(frozen=True)
class Start:
    assigned_at: float  # When the worker had the assignment.
    job_id: int


class Crowd:
    """Workers hold a job of the endless track for good, and end any other at once."""

    def __init__(self, address: str, enrol_token: str, report: object) -> None:
        self.starts: asyncio.Queue[Start] = asyncio.Queue()
        self.joined = 0
        self._address = address
        self._enrol_token = enrol_token
        self._report = report

    async def work(self, name: str) -> None:
        """Enrols, and then syncs until it is cancelled."""
        secret = secrets.token_hex()
        facts: dict[str, Any] = {"name": name, "disk_free_bytes": 500 << 30, **FACTS}
        present: dict[str, Any] = {"session": f"1-{secrets.token_hex(8)}", "facts": facts}
        enrolment = {"facts": facts, "credential_sha256": sha256(secret.encode()).hexdigest()}
        async with connect(self._address) as farm:
            await farm.call(self._enrol_token, "worker/enrol", enrolment)
            await farm.call(secret, "worker/sync", present)
            self.joined += 1
            while True:
                facts["disk_free_bytes"] -= 4096
                wanted = json.loads(await farm.call(secret, "worker/sync", present))
                assigned_at = time.time()
                if wanted["abandon"]:
                    present["holding"] = []
                if not wanted["start"]:
                    continue
                attempt = wanted["start"]["attempt"]
                if wanted["start"]["plan"]["track"]["id"] == ENDLESS_TRACK:
                    present["holding"] = [attempt]
                else:
                    path = f"worker/jobs/{attempt['job_id']}/attempts/{attempt['number']}/finish"
                    await farm.call(secret, path, {"state": "succeeded", "report": self._report})
                self.starts.put_nowait(Start(assigned_at, attempt["job_id"]))
