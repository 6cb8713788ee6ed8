"""Run a notebook as a pipeline stage: `python -m lib.stage 03_saliency`, in the pipeline's folder.

The root pipeline's notebooks are executed in place. The others' go to their own `executed/`.
Neither the notebook nor results/ changes unless the stage succeeds. With `--read-back`, it runs as
it does for a reader, and only its saved outputs change.
"""

import argparse
import logging
import os
import shutil
import signal
import sys
from contextlib import suppress
from pathlib import Path

import nbformat
import papermill
import psutil
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError

from gazenlp.files import atomic
from gazenlp.progress import STAGE, leave_with_parent
from lib import LINKS, NOTE, PROJECT

ONE_LINE = "InputError", "MissingCorpusError", "DamagedFileError", "OSError", "PermissionError"


class _Kernel(AsyncKernelManager):
    async def shutdown_kernel(self, now: bool = False, restart: bool = False) -> None:  # type: ignore[override]
        """End its whole process group, which has the workers. Every file is written atomically."""
        with suppress(RuntimeError):  # it has gone already
            await self.signal_kernel(signal.SIGTERM)
        await self.finish_shutdown()
        await self.cleanup_resources()


def execute(name: str, folder: Path, as_stage: bool = True) -> Path:
    source = PROJECT / "notebooks" / f"{name}.ipynb"
    outputs, in_place = folder / "executed" / name, folder == PROJECT
    copy = outputs.with_name(source.name)
    shutil.rmtree(outputs, ignore_errors=True)
    outputs.mkdir(parents=True)
    # An editable install may point at another clone, so name this one.
    os.environ |= {STAGE: name if as_stage else "", "PYTHONPATH": str(PROJECT)}
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")  # loky tidying up after it
    notebook = papermill.execute_notebook(
        source,
        copy,
        parameters=None if in_place else {"folder": os.path.relpath(folder, PROJECT)},
        kernel_name="python3",
        kernel_manager_class=_Kernel,
        cwd=source.parent,
        progress_bar=False,
        request_save_on_cell_execute=False,
        coalesce_streams=True,  # as JupyterLab would save them
        extra_arguments=["--IPKernelApp.capture_fd_output=False", "--log-level=ERROR"],
    )
    notebook.metadata.pop("papermill")
    for cell in notebook.cells:  # times and dates would only clutter a diff
        tags = cell.metadata.get("tags")
        cell.metadata = {"tags": tags} if tags else {}
    for made in list(outputs.iterdir()):
        (folder / "results").mkdir(exist_ok=True)
        shutil.rmtree(folder / "results" / made.name, ignore_errors=True)
        made.replace(folder / "results" / made.name)
    outputs.rmdir()
    target = source if in_place else copy
    with atomic(target) as partial:
        nbformat.write(notebook, partial)
    if in_place:
        copy.unlink()
    return target


def retry_missing_corpora(folder: Path) -> None:
    """Their stage succeeds without them. DVC runs it again once one of its outputs has gone."""
    if any(folder.glob(f"data/prepared/*/*/{NOTE}")):
        shutil.rmtree(folder / LINKS / "corpora", ignore_errors=True)


def _leave_with_dvc() -> None:
    """DVC starts a stage through a shell. Bash then steps aside, but dash stays in between."""
    starter = psutil.Process(os.getppid())
    in_between = "lib.stage" in starter.cmdline()[-1]
    dvc = starter.ppid()
    leave_with_parent((lambda: starter.ppid() == dvc) if in_between else None)


def main(name: str, as_stage: bool = True) -> str | None:
    """Returns what went wrong."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if "DVC_STAGE" in os.environ:  # DVC does not hand a SIGTERM on
        _leave_with_dvc()
    try:
        if as_stage:
            retry_missing_corpora(Path.cwd())
        print(f"Wrote {os.path.relpath(execute(name, Path.cwd().resolve(), as_stage))}")
    except (DeadKernelError, KeyboardInterrupt):
        logging.disable()  # asyncio would report the cell that was cut short
        return f"{name} was stopped, or ran out of memory. Run it again to go on from there."
    except OSError as error:  # such as a full disk, or a checkout that cannot be written to
        return f"{name}: {error}"
    except papermill.PapermillExecutionError as error:
        if error.ename in ONE_LINE:
            return f"{name}: {error.evalue}"
        return f"{error}\nexecuted/{name}.ipynb has the notebook up to there."
    return None


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m lib.stage", description=__doc__)
    parser.add_argument("notebook", help="such as 03_saliency")
    parser.add_argument("--read-back", action="store_true")
    options = parser.parse_args()
    sys.exit(main(options.notebook, not options.read_back))
