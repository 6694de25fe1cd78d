"""Paths and files as people really have them."""

import pytest
from harness import SDK_FILE, Farm, Repository, cmake_project, fake_sdk, kernelfarm, write_config


@pytest.fixture
def home(tmp_path):
    return tmp_path / "mes données (été)"


@pytest.fixture
def farm(home):
    farm = Farm(home / "ferme à noyaux")
    yield farm
    farm.close()


def test_spaces_and_accents_work_in_every_path(farm, home):
    repository = Repository(home / "dépôt git")
    repository.commit(cmake_project({"noyaux gpu/éclat 100%+.bin": 'toycc "$1"'}))
    broken = 'echo "$2/mes sources/éclat.cu(3): error: expected a type"; exit 1'
    repository.patch(1, cmake_project({"éclat sm_86.cubin": broken}))
    sdk = fake_sdk(home / "kits partagés")
    farm.start({"main": repository.track(sdks={"toy": "1.0"})}, [sdk])

    assert farm.artifacts(farm.build()["id"]) == {"noyaux gpu/éclat 100%+.bin": b"toy 1.0\n"}
    (error,) = farm.build(patch_id=1, expect="failed")["summary"]["errors"]
    assert (error["file"], error["line"]) == ("mes sources/éclat.cu", 3)


def as_notepad_saves(text):
    return ("\ufeff" + text.replace("\n", "\r\n")).encode()


def as_old_macs_save(text):
    return f"# A comment\n{text}".replace("\n", "\r").encode()


def test_a_flags_file_may_end_its_lines_with_cr(tmp_path):
    flags = tmp_path / "worker.conf"
    flags.write_bytes(as_old_macs_save("cores = 1\nnmae = lab\n"))
    refusal = kernelfarm("doctor", "--flags-file", flags, expect=2)
    assert "worker.conf:3: unknown key `nmae`" in refusal.stderr


@pytest.mark.parametrize("save", [as_notepad_saves, as_old_macs_save])
def test_files_saved_elsewhere_with_relative_paths_work_from_any_folder(home, tmp_path, save):
    repository = Repository(home / "dépôt")
    asks = {SDK_FILE: save("buildbot:\n  toy:\n    version: 2.0\n")}
    repository.commit(cmake_project({"kernel.bin": 'toycc "$1"'}) | asks)
    sdk = fake_sdk(home / "kits", version="2.0")
    digest = sdk["archives"][0]["sha256"]
    sdk["archives"] = [{"url": "kits/toy-2.0.tar.gz", "sha256": digest.upper()}]
    track = repository.track(repository="dépôt", sdks={"toy": "1.0"})
    config = write_config(home / "farm.yaml", {"main": track}, [sdk, fake_sdk(home)])
    config.write_bytes(save(config.read_text(encoding="utf-8")))

    files = ["--config", config.relative_to(tmp_path), "--data", "mon travail"]
    job = kernelfarm(
        "run", *files, "--track-id", "main", "--json", "compile-gpu", cwd=tmp_path
    ).json

    assert (job["state"], job["sdks"]) == ("succeeded", {"toy": "2.0"})
