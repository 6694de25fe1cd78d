"""Many jobs under random faults. tests/chaos.sh runs it for longer, and with other seeds."""

import os
from contextlib import closing

import pytest
from harness.chaos import Chaos
from harness.cluster_chaos import ClusterChaos, FragileCluster
from harness.seaweedfs import SeaweedFs


@pytest.fixture
def fragile_cluster(tmp_path):
    with (
        closing(SeaweedFs(tmp_path / "s3")) as seaweedfs,
        closing(FragileCluster(tmp_path / "cluster", seaweedfs)) as cluster,
    ):
        yield cluster


def withstand(kind, farm, repository, usual_faults):
    faults = int(os.environ.get("CHAOS_FAULTS", usual_faults))
    seed = int(os.environ.get("CHAOS_SEED", 1))
    print(f"{faults} faults, seed {seed}")

    with closing(kind(farm, repository, seed)) as chaos:
        chaos.run(faults)
        counts = chaos.audit()

    print(*(f"{count:6} {what}" for what, count in counts.items()), sep="\n")
    assert counts["jobs succeeded"] > 0


def test_every_job_ends_once_with_a_whole_log_and_the_right_artifacts(farm, repository):
    withstand(Chaos, farm, repository, usual_faults=30)


@pytest.mark.extended
def test_the_same_holds_for_two_coordinators_on_postgresql_and_s3(fragile_cluster, repository):
    withstand(ClusterChaos, fragile_cluster, repository, usual_faults=50)
