"""What a job says of its kernel binaries, and of the branch build before it."""

from harness import cmake_project


def ptx_project(*kernels):
    entries = "".join(f".visible .entry {name}()\n{{\nret;\n}}\n" for name in kernels)
    ptx = f".version 8.0\n.target sm_86\n.address_size 64\n{entries}"
    return cmake_project({"k.ptx": 'cp "$2/k.txt" "$1"'}) | {"k.txt": ptx}


def test_empty_and_unreadable_kernel_binaries_fail_the_job(farm, repository):
    scripts = {
        "empty.cubin": ': > "$1"',
        "text.HSACO": 'echo oops > "$1"',
        "opaque.ptx": r'''printf '\355CN\177\1\0\0\0' > "$1"''',
        "empty.txt": ': > "$1"',
    }
    repository.commit(cmake_project(scripts))
    farm.start({"main": repository.track(artifacts=list(scripts))})
    empty, text = farm.build(expect="failed")["summary"]["errors"]
    assert (empty["target"], text["target"]) == ("empty.cubin", "text.HSACO")
    assert "is empty" in empty["message"]
    assert "is unreadable" in text["message"]


def test_kernels_are_compared_with_the_latest_branch_build(farm, repository):
    many = [f"steady_{number}" for number in range(2000)]
    repository.commit(ptx_project("old", *many))
    repository.patch(1, ptx_project("fresh", *many))
    farm.start({"main": repository.track(artifacts=["*.ptx"])})
    branch = farm.build()
    farm.build(commit_id=branch["commit_id"])
    patch = farm.build(patch_id=1)

    report = farm.cli("job", "kernels", patch["id"], "--json").json
    assert report["baseline_job_id"] == branch["id"]
    changes = [(kernel["name"], kernel["change"]) for kernel in report["kernels"][:3]]
    assert changes == [("fresh", "added"), ("old", "removed"), ("steady_0", "none")]
    table = farm.cli("job", "kernels", patch["id"]).stdout
    assert "1 added, 1 removed, 2000 unchanged" in table
    assert "steady" not in table
    assert farm.cli("job", "kernels", patch["id"], "--all").stdout.count("steady") == 2000

    assert len(patch["artifacts"][0]["objects"][0]["kernels"]) == 2001
    (listed,) = farm.get("/api/v1/jobs").json["jobs"][0]["artifacts"][0]["objects"]
    assert (listed["target"], listed["kernels"]) == ("sm_86", [])


def test_a_failure_says_whether_the_branch_has_it_too(farm, repository):
    def failing(line, name):
        return cmake_project({"k.bin": f'echo "$2/k.cu({line}): error: no {name}"; false'})

    repository.commit(failing(3, "light"))
    repository.patch(1, failing(9, "light"))
    repository.patch(2, failing(3, "shadow"))
    farm.start({"main": repository.track()})
    branch, same, other = (farm.build(expect="failed", patch_id=id) for id in (None, 1, 2))

    assert branch["summary"]["branch"] is None
    assert same["summary"]["branch"]["failed_alike"]
    assert not other["summary"]["branch"]["failed_alike"]
    assert "job 1, failed in the same way" in farm.cli("job", "show", same["id"]).stdout
