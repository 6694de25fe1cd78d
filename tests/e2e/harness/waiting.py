"""Waiting for a condition."""

import time

import pytest

# Only a failing test waits this long.
PATIENCE_SECONDS = 120


def wait_until(condition, what, timeout=PATIENCE_SECONDS):
    """Returns the first true value of `condition()`. `what` completes "gave up waiting until"."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            pytest.fail(f"gave up waiting until {what}")
        time.sleep(0.03)
    return value
