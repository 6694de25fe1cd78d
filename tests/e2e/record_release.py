"""Records what a release stores, so that test_releases.py can hold later ones to opening it.

Run it through `tests/release.sh --record COMMIT`.
"""

import json
import sys
import tarfile
from pathlib import Path

from harness import Farm, Gate, Repository, cmake_project, fake_sdk, wait_until

# Logs and records name this folder, so it must say nothing of the machine.
SCRATCH = Path("/var/tmp/kernelfarm-release")


def use_every_store(farm, repository, gate):
    """Leaves jobs in every state, and one whose results are only in the worker's spool."""
    repository.commit(cmake_project({"kernel.bin": 'echo "compiling né.cu"; toycc "$1"'}))
    repository.patch(7, {"scripts/0.sh": "echo 'kernel.cu(3): error: expected a \";\"'; exit 1"})
    repository.patch(8, {"scripts/0.sh": f'echo waiting; {gate.wait}; echo spooled; toycc "$1"'})
    sdk = fake_sdk(SCRATCH / "share")
    farm.start({"main": repository.track(sdks={"toy": "1.0"})}, [sdk], workers=0)
    worker = farm.add_worker("worker-1", "--allow-invoke")

    farm.build()
    farm.build(patch_id=7, expect="failed")
    farm.cli("job", "cancel", farm.submit(service_env_id="PROD"))
    farm.submit(service_env_id="PROD")
    farm.cli("invoke", "--machine-pattern", "*", "--script", "echo hello")
    added = fake_sdk(SCRATCH / "share", version="2.0")["archives"][0]["url"]
    farm.cli("sdk", "add", "toy", "2.0", "--platform", "linux-amd64", added)
    shown = {
        "jobs": [farm.job(number) for number in range(1, 5)],
        "logs": [farm.log(number).decode() for number in range(1, 5)],
        "invocation": farm.get("/api/v1/invocations/1").json,
        "tokens": [token["name"] for token in farm.get("/api/v1/tokens").json["tokens"]],
        "sdk": sdk,
    }

    shown["spooled_job"] = farm.submit(patch_id=8)
    farm.wait_for(shown["spooled_job"], lambda _: gate.is_holding(), "waits at the gate")
    farm.coordinator.stop()
    gate.open()
    spools = farm.worker_data("worker-1") / "spool"
    wait_until(lambda: any(spools.glob("*/outcome.json")), "the outcome is spooled")
    worker.kill()
    return shown


def without_workspaces(member):
    """Clones are only a cache, and would be most of the archive."""
    member.uname = member.gname = ""
    return None if member.name.startswith("worker-1/work/") else member


def record(archive):
    farm = Farm(SCRATCH / "farm")
    gate = Gate(SCRATCH / "gate")
    try:
        shown = use_every_store(farm, Repository(SCRATCH / "repository"), gate)
    finally:
        farm.close()
    (farm.folder / "shown.json").write_text(json.dumps(shown, indent=2), encoding="utf-8")
    with tarfile.open(archive, "w:xz") as out:
        for name in ("coordinator", "worker-1", "shown.json"):
            out.add(farm.folder / name, name, filter=without_workspaces)


if __name__ == "__main__":
    record(sys.argv[1])
