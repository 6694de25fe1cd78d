"""Fixtures for the end-to-end tests, which drive the real program from outside."""

import pytest

pytest.register_assert_rewrite("harness")

from harness import Farm, Gate, Repository, example_repository, real_sdk  # noqa: E402


@pytest.fixture
def farm(tmp_path):
    """A farm that the test configures and starts, with `farm.start(tracks, sdks)`."""
    farm = Farm(tmp_path / "farm")
    yield farm
    farm.close()


@pytest.fixture
def repository(tmp_path, gate):
    """Comes after the gate, so that any configuration written for it shows the gate to builds."""
    return Repository(tmp_path / "repository")


@pytest.fixture
def gate(tmp_path):
    gate = Gate(tmp_path / "gate")
    yield gate
    gate.open()


@pytest.fixture
def example(tmp_path):
    return example_repository(tmp_path / "example")


@pytest.fixture(scope="session")
def hip_5_2():
    return real_sdk("hip-5.2")


@pytest.fixture(scope="session")
def hip_5_7():
    return real_sdk("hip-5.7")


@pytest.fixture(scope="session")
def cuda_12_8():
    return real_sdk("cuda-12.8")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    """Adds the logs of a failed test's daemons to its report."""
    report = (yield).get_result()
    if not report.failed:
        return
    for fixture in getattr(item, "funcargs", {}).values():
        if isinstance(fixture, Farm):
            for daemon in fixture.daemons:
                report.sections.append((f"log of {daemon.name}", daemon.log[-20_000:]))
