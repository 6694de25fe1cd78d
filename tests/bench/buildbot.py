"""Debian's Buildbot on loopback, with its defaults but for what this file sets."""

import json
import socket
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from .harness import Bench, run
from .processes import Daemon, wait_until
from .web import Site

NAME = "Buildbot"
CONFIGURATION = """
from buildbot.plugins import schedulers, steps, util, worker

step = steps.ShellCommand(name="work", command={command!r})
BuildmasterConfig = {{
    "buildbotNetUsageData": None,
    "buildbotURL": "http://127.0.0.1:{web_port}/",
    "www": {{"port": "tcp:{web_port}:interface=127.0.0.1", "avatar_methods": []}},
    "protocols": {{"pb": {{"port": "tcp:{worker_port}:interface=127.0.0.1"}}}},
    "db": {{"db_url": {database_url!r}}},
    "collapseRequests": False,
    "workers": [worker.Worker(name, name, max_builds=1) for name in {names!r}],
    "builders": [
        util.BuilderConfig(name="main", workernames={names!r}, factory=util.BuildFactory([step]))
    ],
    "schedulers": [schedulers.ForceScheduler(name="submit", builderNames=["main"])],
}}
"""
# The REST API does not start without a page, and Debian packages none.
BLANK_PAGE = {
    "blank/__init__.py": "from buildbot.www.plugin import Application\n"
    "page = Application('blank', 'A blank page')\n",
    "blank/VERSION": "1",
    "blank/static/index.html": "",
    "blank-1.dist-info/METADATA": "Name: blank\nVersion: 1\n",
    "blank-1.dist-info/entry_points.txt": "[buildbot.www]\nbase = blank:page\n",
}


class Buildbot:
    """A master whose builds have one step. They are numbered from 1."""

    def __init__(self, master: Daemon, workers: list[Daemon], site: Site, ends: Iterator[Any]):
        self.master = master
        self.workers = workers
        self.site = site
        self._ends = ends

    def submit(self) -> None:
        call = {"jsonrpc": "2.0", "id": 1, "method": "force", "params": {"builderid": "1"}}
        self.site.json("/api/v2/forceschedulers/submit", call)

    def wait(self) -> None:
        """Until the next build ends. One that fails ends the benchmark."""
        build = next(self._ends)
        if build["results"] != 0:
            sys.exit(f"Buildbot's build {build['buildid']} ended as: {build['state_string']}")

    def build(self) -> None:
        self.submit()
        self.wait()

    def log_path(self, build: int) -> str:
        return f"/api/v2/builds/{build}/steps/work/logs/stdio"


def messages_in(events: Iterable[bytes]) -> Iterator[Any]:
    for line in events:
        if line.startswith(b"data: {"):
            yield json.loads(line.removeprefix(b"data: "))["message"]


def free_ports(count: int) -> list[int]:
    with ExitStack() as held:
        sockets = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        ports = [each.getsockname()[1] for each in sockets]
    return ports


def start_master(folder: Path, configuration: str, database_url: str) -> Daemon:
    for name, text in (BLANK_PAGE | {"master.cfg": configuration}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    run("buildbot", "create-master", "--quiet", f"--db={database_url}", folder)
    start = ["buildbot", "start", "--nodaemon", str(folder)]
    return Daemon(folder / "twistd.log", *start, env={"PYTHONPATH": str(folder)})


def start_worker(folder: Path, port: int) -> Daemon:
    name = folder.name
    run("buildbot-worker", "create-worker", "--quiet", folder, f"127.0.0.1:{port}", name, name)
    return Daemon(folder / "worker.log", "buildbot-worker", "start", "--nodaemon", folder)


@contextmanager
def buildbot(
    bench: Bench,
    command: list[str],
    *,
    name: str = "buildbot",
    workers: int = 1,
    database_url: str | None = None,
) -> Iterator[Buildbot]:
    """Every build runs `command`. Without a URL, the database is SQLite."""
    folder = bench.scratch / name
    names = [f"worker-{number + 1}" for number in range(workers)]
    web_port, worker_port = free_ports(2)
    database_url = database_url or "sqlite:///state.sqlite"
    configuration = CONFIGURATION.format(
        command=command,
        names=names,
        web_port=web_port,
        worker_port=worker_port,
        database_url=database_url,
    )
    site = Site(f"127.0.0.1:{web_port}")

    def all_connected() -> bool:
        known = site.json("/api/v2/workers")["workers"]
        return sum(bool(worker["connected_to"]) for worker in known) == workers

    with ExitStack() as running:
        master = start_master(folder / "master", configuration, database_url)
        running.callback(master.stop)
        master.wait_for_line("BuildMaster is running")
        started = []
        for worker in names:
            started.append(start_worker(folder / worker, worker_port))
            running.callback(started[-1].stop)
        wait_until(all_connected, "Buildbot's workers connect")
        ends = running.enter_context(site.open("/sse/listen/builds/*/finished"))
        yield Buildbot(master, started, site, messages_in(ends))
