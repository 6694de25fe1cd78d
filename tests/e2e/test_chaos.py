"""Many jobs under random faults. tests/chaos.sh runs it for longer, and with other seeds."""

import os
from contextlib import closing

from harness.chaos import Chaos


def test_every_job_ends_once_with_a_whole_log_and_the_right_artifacts(farm, repository):
    faults = int(os.environ.get("CHAOS_FAULTS", 30))
    seed = int(os.environ.get("CHAOS_SEED", 1))
    print(f"{faults} faults, seed {seed}")

    with closing(Chaos(farm, repository, seed)) as chaos:
        chaos.run(faults)
        counts = chaos.audit()

    print(*(f"{count:6} {what}" for what, count in counts.items()), sep="\n")
    assert counts["jobs succeeded"] > 0
