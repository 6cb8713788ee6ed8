"""Small functions that several test files share."""

import os
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TIMEOUT_SECONDS = 240  # long enough for a busy machine


def environment():
    """Return the variables for a subprocess: this Python first, a git user, and no PYTHONPATH."""
    variables = dict(os.environ)
    variables.pop("PYTHONPATH", None)
    variables["PATH"] = f"{Path(sys.executable).parent}:{variables['PATH']}"
    for role in ("AUTHOR", "COMMITTER"):
        variables[f"GIT_{role}_NAME"] = "Test"
        variables[f"GIT_{role}_EMAIL"] = "test@example.org"
    return variables


def wait_for(condition):
    """Wait until `condition()` is true, and fail the test if that takes too long."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def files(folder):
    """Return the bytes of every file under a folder, by path."""
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
