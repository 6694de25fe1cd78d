"""The databases that a farm can be measured on."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from e2e.harness.postgres import Postgres

from .harness import Bench
from .processes import cpu_seconds_of

# The tests' server is a small one. These are PostgreSQL's own defaults.
SETTINGS = {
    "fsync": "on",
    "synchronous_commit": "on",
    "shared_buffers": "128MB",
    "min_wal_size": "80MB",
    "max_wal_size": "1GB",
}
ON_DISK = Path("/var/tmp")  # /tmp may be memory, where a flush costs nothing.


class Database(Protocol):
    def query(self, sql: str) -> list[str]:
        """The values of its one column, if it has one."""

    def columns_of(self, table: str) -> list[str]: ...

    def random_hex(self, digits: int) -> str:
        """An expression in SQL."""

    def adopt_new_jobs(self) -> None:
        """After rows were added behind the coordinator's back."""


@dataclass(frozen=True)
class Sqlite:
    data_folder: Path

    def query(self, sql: str) -> list[str]:
        with closing(sqlite3.connect(self.data_folder / "farm.sqlite")) as database, database:
            return [row[0] for row in database.execute(sql)]

    def columns_of(self, table: str) -> list[str]:
        return self.query(f"SELECT name FROM pragma_table_info('{table}')")

    def random_hex(self, digits: int) -> str:
        return f"lower(hex(randomblob({digits // 2})))"

    def adopt_new_jobs(self) -> None:
        """SQLite's ids follow the rows by themselves."""


class Postgresql:
    """A server, and the database that it comes with."""

    def __init__(self, server: Postgres) -> None:
        self.url: str = server.url
        self._server = server

    def another_url(self, name: str) -> str:
        """That of a new, empty database on the same server."""
        self.query(f"CREATE DATABASE {name}")
        return f"{self.url.rpartition('/')[0]}/{name}"

    def cpu_seconds(self) -> float:
        return cpu_seconds_of(self._server.process.pid)

    def query(self, sql: str) -> list[str]:
        return str(self._server.query(sql)).splitlines()

    def columns_of(self, table: str) -> list[str]:
        return self.query(
            "SELECT column_name FROM information_schema.columns "
            f"WHERE table_schema = 'public' AND table_name = '{table}' ORDER BY ordinal_position"
        )

    def random_hex(self, digits: int) -> str:
        return f"left(encode(sha256(uuid_send(gen_random_uuid())), 'hex'), {digits})"

    def adopt_new_jobs(self) -> None:
        self.query("SELECT setval(pg_get_serial_sequence('jobs', 'id'), MAX(id)) FROM jobs")
        # Autovacuum would have done this long ago, and must not do it during the measure.
        self.query("VACUUM ANALYZE jobs, attempts, job_blobs")


@contextmanager
def postgresql(bench: Bench) -> Iterator[Postgresql]:
    with closing(Postgres(bench.scratch, data_in=ON_DISK, **SETTINGS)) as server:
        yield Postgresql(server.start())
