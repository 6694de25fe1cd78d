"""A long past for a stopped coordinator, made by multiplying the rows of its first job."""

import sqlite3
from contextlib import closing
from pathlib import Path

MILLISECONDS_APART = 50_000


def copy_rows(
    database: sqlite3.Connection, table: str, key: str, changes: dict[str, str], jobs: int
) -> None:
    """Copies job 1's rows for jobs 2 to `jobs`. `changes` are SQL, in which `n` is the job."""
    names = [column[1] for column in database.execute(f"PRAGMA table_info({table})")]
    age = f"({jobs} - n) * {MILLISECONDS_APART}"
    values = {name: f"{name} - {age}" if name.endswith("_at") else name for name in names}
    database.execute(
        f"WITH RECURSIVE past (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM past WHERE n < {jobs}) "
        f"INSERT INTO {table} SELECT {', '.join((values | changes | {key: 'n'}).values())} "
        f"FROM past, {table} WHERE {key} = 1"
    )


def multiply_history(data_folder: Path, jobs: int, workers: int) -> None:
    """Spreads them over workers, commits and patches, and over the days that retention keeps."""
    worker = {"worker": f"'simulated-' || (n % {workers})"}
    commit = "lower(hex(randomblob(20)))"
    job = worker | {"commit_id": commit, "patch_id": "CASE WHEN n % 2 THEN n / 8 END"}
    with closing(sqlite3.connect(data_folder / "farm.sqlite")) as database, database:
        copy_rows(database, "jobs", "id", job, jobs)
        copy_rows(database, "attempts", "job_id", worker, jobs)
        copy_rows(database, "job_blobs", "job_id", {"sha256": "lower(hex(randomblob(32)))"}, jobs)
