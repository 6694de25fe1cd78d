"""The work that both a farm and Buildbot are given."""

import time
from pathlib import Path

from .farm import commit_files
from .harness import Bench

# Ninja holds back a command's output until it ends, unless the command uses the terminal.
PROJECT = """
cmake_minimum_required(VERSION 3.20)
project(work LANGUAGES NONE)
add_custom_target(work ALL USES_TERMINAL COMMAND bash "${PROJECT_SOURCE_DIR}/work.sh")
"""
# Bash reads the clock without starting a program. The locale would choose the decimal mark.
NOW = "${EPOCHREALTIME/,/.}"


class Script:
    """A bash script: Buildbot's one step, and the one build command of a farm's track `main`."""

    def __init__(self, bench: Bench, text: str, *, name: str = "script") -> None:
        self.repository = bench.scratch / name
        commit_files(self.repository, {"CMakeLists.txt": PROJECT, "work.sh": f"{text}\n"})
        self.command = ["bash", str(self.repository / "work.sh")]
        sandbox = {"read_only": [input_folder(bench)]}
        self.config = {"tracks": {"main": {"repository": self.repository, "sandbox": sandbox}}}


def input_folder(bench: Bench) -> Path:
    """What a script can read even in the sandbox."""
    folder = bench.scratch / "in"
    folder.mkdir(exist_ok=True)
    return folder


def milliseconds_since(start: float) -> float:
    return (time.time() - start) * 1000
