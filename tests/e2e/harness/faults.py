"""What the tests of faults share."""

import re
from contextlib import suppress
from pathlib import Path

from .projects import cmake_project
from .tools import unavailable

LINES_PER_PART = 2000


def print_part(part):
    """A line of shell that prints one part of a numbered log."""
    first = part * LINES_PER_PART
    return f"seq -f 'line %.0f' {first} {first + LINES_PER_PART - 1}"


def parts_in(log):
    """How many parts the log holds, having checked that each line is there once and in order."""
    numbers = [int(number) for number in re.findall(rb"^line (\d+)\n", log, re.MULTILINE)]
    assert numbers == list(range(len(numbers))), "lines are missing, repeated or out of order"
    return len(numbers) / LINES_PER_PART


def numbered_project(gate):
    """Prints part 0, waits at the gate, and prints part 1. Makes first.bin and second.bin."""
    scripts = {
        "first.bin": f'{print_part(0)}; echo before the gate; echo 1 > "$1"',
        "second.bin": f'{gate.wait}; {print_part(1)}; echo 2 > "$1"',
    }
    return cmake_project(scripts, in_order=True)


def attempt_log(farm, job_id, number):
    return farm.get(f"/api/v1/jobs/{job_id}/log?attempt={number}").body


def faked_time(spec, **settings):
    library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
    if not library:
        unavailable("libfaketime is not installed")
    return {"LD_PRELOAD": library, "FAKETIME": spec, "NO_FAKE_STAT": 1, **settings}


def processes_marked(marker):
    """The ids of the processes that have `marker` as an argument, in any pid namespace."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if marker.encode() in (process / "cmdline").read_bytes().split(b"\0"):
                found.append(int(process.name))
    return found
