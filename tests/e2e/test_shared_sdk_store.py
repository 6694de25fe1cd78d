"""One SDK store for several workers."""

import json
from contextlib import closing

import pytest
from harness import cmake_project, fake_sdk, kernelfarm, run, wait_until, write_config
from harness.git_server import GitServer


@pytest.fixture
def store(tmp_path):
    return tmp_path / "Zoë's store"


def gc_fates(store, *flags):
    reply = kernelfarm("sdk", "gc", "--sdk-store", store, "--json", *flags).json
    return {sdk["version"]: sdk["fate"] for sdk in reply["sdks"]}


@pytest.fixture
def contest(farm, repository, gate, store, tmp_path):
    """Two jobs: the first's worker is held in its install, and the second's waits for it."""
    repository.commit(cmake_project({"kernel.bin": 'toycc "$1"'}))
    count = f"echo >> {tmp_path}/installs; {gate.wait}"
    sdk = fake_sdk(tmp_path, post_install=[["sh", "-c", count]])
    farm.start({"main": repository.track(sdks={"toy": "1.0"})}, [sdk], workers=0)
    farm.add_worker("first", "--sdk-store", store)
    first = farm.submit()
    wait_until(gate.is_holding, "the first worker installs")
    farm.add_worker("second", "--sdk-store", store)
    second = farm.submit()
    farm.wait_for_log(second, "waiting for another install")
    return first, second


def test_one_installs_while_the_other_waits_and_gc_spares_both(farm, gate, store, contest):
    assert gc_fates(store, "--config", farm.config) == {}
    assert list(store.glob("staging/*"))
    gate.open()

    for job_id in contest:
        assert farm.artifacts(farm.wait(job_id)["id"]) == {"kernel.bin": b"toy 1.0\n"}
    assert (store.parent / "installs").read_text() == "\n"
    assert not list(farm.folder.glob("*/sdks/toy-*"))
    farm.add_worker("late", "--sdk-store", store)
    assert farm.worker("late")["sdks"] == [{"name": "toy", "version": "1.0"}]


def test_a_killed_installer_blocks_nobody(farm, gate, store, contest):
    farm.workers["first"].kill()
    installs = store.parent / "installs"
    wait_until(lambda: installs.read_text() == "\n\n", "the second worker installs")
    gate.open()

    farm.wait(contest[1])
    assert kernelfarm("sdk", "verify", "--sdk-store", store, "--json").json["sound"]
    assert not list(store.glob("staging/*"))


def test_a_worker_that_is_short_of_disk_removes_only_its_own_sdks(farm, store, tmp_path):
    farm.start({}, [fake_sdk(tmp_path)], workers=0)
    install = ["sdk", "install", "--config", farm.config, "toy", "1.0"]
    kernelfarm(*install, "--sdk-store", store)
    kernelfarm(*install, "--data", farm.worker_data("cramped"))

    worker = farm.add_worker("cramped", "--sdk-store", store, "--keep-free", "900TiB")

    wait_until(lambda: "removed the SDK toy" in worker.log, "it frees what it can")
    assert worker.stop() == 0
    assert not list(farm.worker_data("cramped").glob("sdks/toy-*"))
    assert gc_fates(store, "--dry-run") == {"1.0": "would-remove"}


def test_a_read_only_store_serves_and_pins_what_it_holds(node, farm, repository, gate, tmp_path):
    store, held = node.folder / "store", node.folder / "held"
    held.touch()
    script = f'toycc "$1"; echo compiled; while [ -e {held} ]; do sleep 0.05; done'
    repository.commit(cmake_project({"kernel.bin": script}))
    with closing(GitServer(tmp_path)) as server:
        track = repository.track(
            repository=f"{server.url}/repository/.git", sandbox={"read_only": [node.folder]}
        )
        tracks = {f"v{v}": track | {"sdks": {"toy": v}} for v in "12"}
        farm.start(tracks, [fake_sdk(tmp_path, "toy", v) for v in "12"], workers=0)
        kernelfarm("sdk", "install", "--config", farm.config, "--sdk-store", store, "toy", "1")
        run("chmod", "--recursive", "a-w", store)
        checks = json.loads(node.cli("doctor", "--sdk-store", store, "--json"))["checks"]
        assert [each["status"] for each in checks if each["name"] == "sdk-store"] == ["warning"]
        node.add_worker(farm, "reader", "--sdk-store", store)

        job_id = farm.submit("v1")
        farm.wait_for_log(job_id, f"Using toy 1 at {store}")
        run("chmod", "--recursive", "u+w", store)
        assert gc_fates(store, "--dry-run") == {"1": "in-use"}
        held.unlink()
        farm.wait(job_id)

        assert b"lacks toy 2, and is read-only here" in farm.log(farm.build("v2")["id"])
    assert [path.name[:5] for path in node.scratch.glob("reader/sdks/toy-*")] == ["toy-2"]


def test_the_commands_take_the_store_in_place_of_a_data_folder(store, tmp_path):
    in_place = {"name": "here", "version": "1", "platform": "linux-amd64", "path": tmp_path}
    config = write_config(tmp_path / "farm.yaml", {}, [fake_sdk(tmp_path), in_place])
    where = ["--config", config, "--sdk-store", store]

    assert "holds no SDKs" in kernelfarm("sdk", "env", *where, "toy", "1.0", expect=2).stderr
    checks = kernelfarm("doctor", "--sdk-store", store, "--json", expect=None).json["checks"]
    assert [each["status"] for each in checks if each["name"] == "sdk-store"] == ["ok"]
    assert not store.exists()

    root = kernelfarm("sdk", "install", *where, "toy", "1.0", "--json").json["root"]
    assert root.startswith(str(store))
    assert kernelfarm("sdk", "env", *where, "toy", "1.0", "--json").json["root"] == root
    assert "where it lies" in kernelfarm("sdk", "install", *where, "here", "1", expect=2).stderr
    for folders in ([], ["--data", tmp_path, "--sdk-store", store]):
        assert "exactly one of" in kernelfarm("sdk", "verify", *folders, expect=2).stderr
    assert gc_fates(store, "--config", config) == {"1.0": "removed"}
