"""Measuring the time and memory of some work in a fresh process, on Linux."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[1]
COMMAND = "import sys; from gazenlp.cli import main; sys.exit(main())"
# A child's peak memory starts at its parent's, so a small process stands between the two.
_LAUNCHER = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9)
sys.exit(status)
"""


class CallCost(NamedTuple):
    """What a function returned, and what it cost."""

    result: Any
    seconds: float  # on the clock, for the call alone
    cpu_seconds: float  # for the whole process, with its start
    gigabytes: float  # at the peak


def measured(folder: Path, code: str, *arguments: object) -> tuple[float, float, str]:
    """Run Python code with these arguments in `folder`, in a fresh process on one thread.

    Returns:
        Its CPU-seconds, its peak memory in gigabytes, and what it wrote to standard error.
    """
    command = [sys.executable, "-c", code, *map(str, arguments)]
    process = subprocess.run(
        [sys.executable, "-c", _LAUNCHER, *command],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(folder), "OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    if process.returncode:
        raise RuntimeError(process.stderr)
    cpu_seconds, gigabytes = map(float, process.stdout.split())
    return cpu_seconds, gigabytes, process.stderr


def measure_call(function: Callable[..., Any], *arguments: object) -> CallCost:
    """Call a function of a module in a fresh process, and return its result and its cost."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_call_and_measure, function, *arguments).result()


def _call_and_measure(function: Callable[..., Any], *arguments: object) -> CallCost:
    start = time.perf_counter()
    result = function(*arguments)
    seconds = time.perf_counter() - start
    status = Path("/proc/self/status").read_text()
    peak_kibibytes = int(re.findall(r"VmHWM:\s*(\d+)", status)[0])
    return CallCost(result, seconds, time.process_time(), peak_kibibytes * 1024 / 1e9)
