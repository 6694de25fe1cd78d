"""The commands that work on one machine's SDKs: env, module, gc and verify."""

import json
import os
import sys
from pathlib import Path

import pytest
from harness import cmake_project, fake_sdk, kernelfarm, require, run, wait_until, write_config
from harness.powershell import pwsh_environment

AWKWARD = 'it\'s ’a’ "$HOME" `x` [y] { \\n'
SHOW = "import json, os; print(json.dumps(dict(os.environ)))"


@pytest.fixture
def toy(tmp_path):
    """The arguments that name an installed SDK, and its root."""
    sdk = fake_sdk(tmp_path, env={"NOTE": AWKWARD, "CPATH": "{root}/include", "LIB": "{root}/l"})
    config = write_config(tmp_path / "farm.yaml", {"main": {"repository": "."}}, [sdk])
    names = ["--config", config, "--data", tmp_path / "Zoë's data", "toy", "1.0"]
    return names, kernelfarm("sdk", "install", *names, "--json").json["root"]


def environment_after(*command, **more):
    ours = {"PATH": os.environ["PATH"], "HOME": os.environ["HOME"], "LANG": "C.UTF-8"}
    return json.loads(run(*command, env=ours | {"CPATH": "/old"} | more))


def check_variables(env, root):
    assert env["NOTE"] == AWKWARD
    assert (env["CPATH"], env["LIB"]) == (f"{root}/include:/old", f"{root}/l")
    assert env["PATH"].startswith(f"{root}/bin:/")


def test_sh_gets_every_value_exactly_and_keeps_its_lists(toy):
    names, root = toy
    script = kernelfarm("sdk", "env", *names).stdout

    check_variables(environment_after("sh", "-uc", f"{script}{sys.executable} -c '{SHOW}'"), root)
    assert kernelfarm("sdk", "env", *names[2:], "--json").json["prepend"]["PATH"] == [f"{root}/bin"]
    assert "toy 1.0" in kernelfarm("sdk", "env", *names[:-1], "2", expect=2).stderr


@pytest.mark.extended
def test_pwsh_gets_every_value_exactly_and_keeps_its_lists(toy):
    names, root = toy
    script = kernelfarm("sdk", "env", *names, "--shell", "pwsh").stdout

    command = ["pwsh", "-NoProfile", "-Command", f"{script}& '{sys.executable}' -c '{SHOW}'"]
    check_variables(environment_after(*command, **pwsh_environment()), root)


@pytest.mark.extended
def test_the_module_loads_and_leads_pkg_config_to_the_sdk(toy, tmp_path, module_system):
    require("pkg-config")
    names, root = toy
    kernelfarm("sdk", "module", *names, "--out", tmp_path / "site")

    program = module_system["LMOD_CMD"] or f"tclsh {module_system['MODULES_CMD']}"
    script = f"eval \"$({program} bash load toy/1.0)\"; {sys.executable} -c '{SHOW}'"
    env = environment_after("bash", "-c", script, MODULEPATH=tmp_path / "site/modulefiles")

    check_variables(env, root)
    assert run("pkg-config", "--modversion", "toy", env=env).strip() == "1.0"
    del env["CPATH"]  # pkg-config leaves out the folders that it lists.
    flags = run("sh", "-c", "pkg-config --cflags toy | xargs printf %s", env=env)
    assert flags == f"-I{root}/include"


def test_verify_finds_a_changed_file(toy):
    names, root = toy
    assert kernelfarm("sdk", "verify", *names, "--json").json["sound"]

    Path(root, "bin/toycc").write_text("damaged")

    assert "bin/toycc" in kernelfarm("sdk", "verify", *names[2:4], expect=3).stdout


def test_gc_beside_a_worker_spares_what_is_pinned_or_in_use(farm, repository, gate, tmp_path):
    repository.commit(cmake_project())
    choice = "if(WIN32)\n  set(TOY_VERSION 4)\nelse()\n  set(TOY_VERSION 2)\nendif()\n"
    repository.patch(1, gate.project() | {"sdks.cmake": choice})
    track = repository.track(sdks={"toy": "1"}, sdk_file="sdks.cmake")
    farm.start({"main": track}, [fake_sdk(tmp_path, "toy", version) for version in "1234"])
    where = ["--config", farm.config, "--data", farm.worker_data("worker-1")]
    roots = [Path(kernelfarm("sdk", "install", *where, "toy", v).stdout.strip()) for v in "1234"]
    job = farm.submit(patch_id=1)
    wait_until(gate.is_holding, "the job builds")

    def fates(*flags):
        return [sdk["fate"] for sdk in kernelfarm("sdk", "gc", *flags, "--json").json["sdks"]]

    kernelfarm("sdk", "gc", *where[2:], expect=2)
    kernelfarm("sdk", "gc", *where, "--keep", "tyo=3", expect=2)
    assert fates(*where, "--dry-run") == ["pinned", "in-use", "would-remove", "would-remove"]
    assert all(root.exists() for root in roots)
    assert fates(*where, "--keep", "toy=3") == ["pinned", "in-use", "pinned", "removed"]
    assert [root.exists() for root in roots] == [True, True, True, False]
    gate.open()
    assert farm.wait(job)["sdks"] == {"toy": "2"}
