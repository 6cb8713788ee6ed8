"""Run a notebook as a pipeline stage: `python -m lib.stage 03_saliency`, in the pipeline's folder.

The root pipeline's notebooks are executed in place. The others' go to their own `executed/`.
"""

from __future__ import annotations

import logging
import os
import sys
from pathlib import Path

import nbformat
import papermill
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError

from .data.files import atomic
from .data.progress import STAGE
from .errors import InputError
from .pipeline import PROJECT, Pipeline


class _Kernel(AsyncKernelManager):
    async def shutdown_kernel(self, now: bool = False, restart: bool = False) -> None:  # type: ignore[override]
        """Without the usual interrupt, to which a kernel that has just finished answers noisily."""
        await self.request_shutdown()
        await self.finish_shutdown()
        await self.cleanup_resources()


def execute(name: str, pipeline: Pipeline) -> Path:
    source = PROJECT / "notebooks" / f"{name}.ipynb"
    copy = pipeline.folder / "executed" / source.name
    copy.parent.mkdir(exist_ok=True)
    in_place = pipeline.folder == PROJECT
    # An editable install may point at another clone, so name this one.
    os.environ |= {STAGE: name, "PYTHONPATH": str(PROJECT)}
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")  # joblib tidying up after it
    notebook = papermill.execute_notebook(
        source,
        copy,
        parameters=None if in_place else {"folder": os.path.relpath(pipeline.folder, PROJECT)},
        kernel_name="python3",
        kernel_manager_class=_Kernel,
        cwd=source.parent,
        progress_bar=False,
        request_save_on_cell_execute=False,
        extra_arguments=[
            "--IPKernelApp.capture_fd_output=False",
            "--log-level=ERROR",
            # else the kernel reports its own shutdown as a task cut short
            "--IPKernelApp.exec_lines=__import__('logging').getLogger('asyncio').setLevel(50)",
        ],
    )
    notebook.metadata.pop("papermill")
    for cell in notebook.cells:  # times and dates would only clutter a diff
        tags = cell.metadata.get("tags")
        cell.metadata = {"tags": tags} if tags else {}
    target = source if in_place else copy
    with atomic(target) as partial:
        nbformat.write(notebook, partial)
    if in_place:
        copy.unlink()
    return target


def main(name: str) -> str | None:
    """Returns what went wrong."""
    try:
        print(f"Wrote {os.path.relpath(execute(name, Pipeline(Path.cwd())))}")
    except InputError as error:
        return f"{name}: {error}"
    except (DeadKernelError, KeyboardInterrupt):
        logging.disable()  # asyncio would report the cell that was cut short
        return f"{name} was stopped, or ran out of memory. Run it again to go on from there."
    except papermill.PapermillExecutionError as error:
        if error.ename in ("InputError", "MissingCorpusError"):
            return f"{name}: {error.evalue}"
        return f"{error}\nexecuted/{name}.ipynb has the notebook up to there."
    return None


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
