"""Measuring a command in a fresh process."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
COMMAND = "import sys; from gazenlp.cli import main; sys.exit(main())"


def measured(folder: Path, code: str, *arguments: object) -> tuple[float, float, str]:
    """The CPU-seconds, peak gigabytes and standard error of a fresh process on one thread."""
    process = subprocess.Popen(
        [sys.executable, "-c", code, *map(str, arguments)],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(folder), "OMP_NUM_THREADS": "1"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    said = process.stderr.read()
    _, status, used = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(said)
    return used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e9, said
