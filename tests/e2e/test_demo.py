"""deploy/demo.sh, with the program under test."""

import os

from harness import ROOT, program, run


def test_the_demo_builds_one_patch_explains_the_other_and_stops_its_farm(tmp_path):
    state = tmp_path / "ma démo"
    env = os.environ | {"KERNELFARM_BIN": str(program()), "KERNELFARM_DEMO_DIR": str(state)}

    output = run("bash", "-c", '"$0" --exit 2>&1', ROOT / "deploy/demo.sh", env=env)

    assert b"shade_surface" in (state / "artifacts/kernel_gfx1030.fatbin").read_bytes()
    assert "shininess" in output.partition("ERROR Summary")[2]
    # The daemons inherit this lock, so it is free only once they have all ended.
    run("flock", "--nonblock", state / "demo.lock", "true")
