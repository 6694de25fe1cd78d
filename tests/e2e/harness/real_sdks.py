"""The real HIP and CUDA SDKs, and the example project that they compile."""

import subprocess

import yaml

from .repository import Repository
from .tools import ROOT, require, run, unavailable


def real_sdk(recipe):
    """An item of `sdks`. The first call on a machine downloads the archives."""
    require("perl", "g++")
    fetched = subprocess.run(
        [ROOT / "deploy/sdks/fetch.sh", recipe], capture_output=True, text=True, check=False
    )
    if fetched.returncode != 0:
        unavailable(f"{recipe} cannot be fetched here: {fetched.stderr.strip()}")
    (sdk,) = yaml.safe_load(fetched.stdout)
    return sdk


def example_repository(path):
    """Patch 1 is good, patch 2 does not compile, and patch 3 only asks for HIP 5.7."""
    require("git", "cmake", "ninja")
    run(ROOT / "deploy/example/make-repository.sh", path)
    return Repository(path)


def example_track(repository, *sdks, **keys):
    """A track that builds the example with the backends of these SDKs."""
    patterns = {"hip": ["*.fatbin", "*.hsaco"], "cuda12": ["*.cubin"]}
    defaults = {
        "sdks": {sdk["name"]: sdk["version"] for sdk in sdks},
        "artifacts": [pattern for sdk in sdks for pattern in patterns[sdk["name"]]],
    }
    return repository.track(**defaults | keys)
