"""Measuring a command in a fresh process."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
COMMAND = "import sys; from gazenlp.cli import main; sys.exit(main())"
# A child's peak memory starts at its parent's, so a small process stands between the two.
_LAUNCHER = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e9)
sys.exit(status)
"""


def measured(folder: Path, code: str, *arguments: object) -> tuple[float, float, str]:
    """The CPU-seconds, peak gigabytes and standard error of a fresh process on one thread."""
    done = subprocess.run(
        [sys.executable, "-c", _LAUNCHER, sys.executable, "-c", code, *map(str, arguments)],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(folder), "OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise RuntimeError(done.stderr)
    seconds, gigabytes = map(float, done.stdout.split())
    return seconds, gigabytes, done.stderr
