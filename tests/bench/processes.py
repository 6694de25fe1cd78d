"""Background processes, what they use, and waiting for them."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
PATIENCE_SECONDS = 120


def wait_until(look: Callable[[], T | None], what: str) -> T:
    """The first answer that is true. Ends the benchmark if none comes."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        if answer := look():
            return answer
        time.sleep(0.05)
    sys.exit(f"gave up waiting until {what}")


def cpu_seconds_of(pid: int) -> float:
    """Of a process and its children, those that have ended included."""
    ticks = 0
    for file in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):  # It has just ended.
            _state, parent, *fields = file.read_text().rpartition(")")[2].split()
            if str(pid) in (file.parent.name, parent):
                ticks += sum(map(int, fields[9:13]))  # utime, stime, cutime and cstime
    return ticks / os.sysconf("SC_CLK_TCK")


class Daemon:
    """A process that runs until it is stopped, with its output in a file."""

    def __init__(
        self, log: Path, *command: str | Path, env: Mapping[str, str] | None = None
    ) -> None:
        self._log = log
        with log.open("wb") as output:
            self._process = subprocess.Popen(
                command,
                env={**os.environ, **(env or {})},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        self.pid = self._process.pid

    def wait_for_line(self, mark: str) -> str:
        """What follows `mark` on the first line of output that holds it."""

        def look() -> str | None:
            output = self._log.read_text(errors="replace")
            if self._process.poll() is not None:
                sys.exit(f"{self._log.stem} ended early:\n{output}")
            line, newline, _ = output.partition(mark)[2].partition("\n")
            return line + newline if newline else None

        return wait_until(look, f"{self._log.stem} prints {mark!r}").strip()

    def cpu_seconds(self) -> float:
        return cpu_seconds_of(self.pid)

    def resident_mebibytes(self) -> float:
        return self._memory("VmRSS")

    def peak_mebibytes(self) -> float:
        return self._memory("VmHWM")

    def stop(self) -> None:
        self._process.terminate()
        try:
            self._process.wait(timeout=10)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def _memory(self, field: str) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.partition(f"{field}:")[2].split()[0]) / 1024
