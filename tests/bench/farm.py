"""A real coordinator and real workers on loopback."""

import json
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from .harness import Bench, run
from .processes import Daemon
from .web import Site


def commit_files(repository: Path, files: Mapping[str, str]) -> str:
    """Commits them on `main`, in a repository that is made if need be. Gives the commit."""
    run("git", "init", "--quiet", "--initial-branch=main", repository)
    for name, text in files.items():
        (repository / name).parent.mkdir(parents=True, exist_ok=True)
        (repository / name).write_text(text)
    git = ["git", "-C", str(repository), "-c", "user.name=Bench", "-c", "user.email=bench@invalid"]
    run(*git, "add", "--all")
    run(*git, "commit", "--quiet", "--no-gpg-sign", "--message=Work to measure")
    return run(*git, "rev-parse", "HEAD").strip()


class Farm:
    """Runs within a `with` block. `config` is the configuration, as a mapping or as YAML."""

    def __init__(
        self,
        bench: Bench,
        config: Mapping[str, object] | str,
        *,
        name: str = "farm",
        flags: Sequence[str] = (),
        database_url: str | None = None,
    ) -> None:
        self.folder = bench.scratch / name
        self.data = self.folder / "coordinator"
        self.workers: list[Daemon] = []
        self._program = bench.program
        self._config = self.folder / "farm.yaml"
        self._flags = [*flags, *([f"--database={database_url}"] if database_url else [])]
        self.folder.mkdir()
        text = config if isinstance(config, str) else json.dumps(config, default=str)
        self._config.write_text(text)

    def __enter__(self) -> Self:
        """May be entered again, and then finds its data as it was left."""
        where = [f"--config={self._config}", f"--data={self.data}", "--listen=127.0.0.1:0"]
        self.coordinator = Daemon(
            self.folder / "coordinator.log", self._program, "coordinator", *where, *self._flags
        )
        try:
            self.url = self.coordinator.wait_for_line("listening on ")
        except BaseException:
            self.coordinator.stop()
            raise
        self.site = Site(urlsplit(self.url).netloc, {"Authorization": f"Bearer {self.token()}"})
        return self

    def __exit__(self, *_: object) -> None:
        while self.workers:
            self.workers.pop().stop()
        self.coordinator.stop()

    def token(self, name: str = "admin") -> str:
        return (self.data / f"{name}.token").read_text().strip()

    def add_worker(
        self, *flags: str, env: Mapping[str, str] | None = None, under: Sequence[str] = ()
    ) -> Daemon:
        """Returns once it takes jobs. `under` is a command to start it with, such as taskset."""
        name = f"worker-{len(self.workers) + 1}"
        where = [f"--coordinator={self.url}", f"--data={self.folder / name}"]
        who = [f"--name={name}", f"--token-file={self.data / 'enrol.token'}"]
        command = [*under, str(self._program), "worker", *where, *who, *flags]
        self.workers.append(Daemon(self.folder / f"{name}.log", *command, env=env))
        self.workers[-1].wait_for_line(" takes jobs in ")
        return self.workers[-1]

    def submit(self, track_id: str = "main", **request: object) -> int:
        return int(self.site.json("/api/v1/jobs", request | {"track_id": track_id})["id"])

    def wait(self, job_id: int) -> Any:
        """The job, once it has succeeded. Any other end ends the benchmark."""
        while True:
            job = self.site.json(f"/api/v1/jobs/{job_id}?wait=20")
            if job["state"] == "succeeded":
                return job
            if job["state"] not in ("queued", "running"):
                with self.site.open(f"/api/v1/jobs/{job_id}/log") as log:
                    tail = log.read()[-4000:].decode(errors="replace")
                sys.exit(f"job {job_id} ended as {job['state']}:\n{tail}")
