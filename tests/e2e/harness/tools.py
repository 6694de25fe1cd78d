"""The other programs that tests need."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]


def unavailable(reason):
    """Skips the test, or fails it in CI, where a skip would go unnoticed."""
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


def require(*tools):
    for tool in tools:
        if not shutil.which(tool):
            unavailable(f"{tool} is not installed")


def run(*command, **options):
    """Runs a command that must succeed, and returns its standard output."""
    done = subprocess.run(
        [str(word) for word in command], capture_output=True, text=True, check=False, **options
    )
    assert done.returncode == 0, f"{done.args} failed:\n{done.stdout}{done.stderr}"
    return done.stdout


def conda_program(name, package, spec):
    """A program from the PATH, or else from conda-forge."""
    if found := shutil.which(name):
        return found
    if not shutil.which("micromamba"):
        unavailable(f"neither {name} nor micromamba is installed")
    install = f"source deploy/lib/packages.sh && conda_install {package} {spec}"
    return f"{run('bash', '-c', install, cwd=ROOT).strip()}/bin/{name}"
