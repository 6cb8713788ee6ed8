"""Measuring a command in a fresh process, beside the first release from the git history."""

import io
import os
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
RELEASE = "3607c5f"
COMMAND = "import sys; from lib.cli import main; sys.exit(main())"


@contextmanager
def released() -> Iterator[Path]:
    """A folder with that release's `lib`."""
    archive = subprocess.check_output(["git", "archive", RELEASE, "lib"], cwd=ROOT)
    with TemporaryDirectory() as name, tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extractall(name, filter="data")
        yield Path(name)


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
