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

# These errors are the user's to mend, so a stage reports them in one line, without a traceback.
ONE_LINE_ERRORS = [
    "InputError",
    "MissingCorpusError",
    "DamagedFileError",
    "OSError",
    "PermissionError",
]
WIDGET = "application/vnd.jupyter.widget-view+json"


class _KernelWithWorkers(AsyncKernelManager):
    async def shutdown_kernel(self, now: bool = False, restart: bool = False) -> None:  # type: ignore[override]
        """End the kernel's whole process group, and so its workers. They write files atomically."""
        with suppress(RuntimeError):  # it has ended already
            await self.signal_kernel(signal.SIGTERM)
        await self.finish_shutdown()
        await self.cleanup_resources()


def execute(name: str, folder: Path, as_stage: bool = True) -> Path:
    """Run a notebook for the pipeline in `folder`, and return the path of the executed notebook."""
    source = PROJECT / "notebooks" / f"{name}.ipynb"
    working_copy = folder / "executed" / source.name
    outputs = folder / "executed" / name
    shutil.rmtree(outputs, ignore_errors=True)
    outputs.mkdir(parents=True)

    notebook = _run_notebook(source, working_copy, folder, stage=name if as_stage else "")
    _remove_clutter(notebook)
    _move_into_results(outputs, folder / "results")

    target = source if folder == PROJECT else working_copy
    with atomic(target) as partial:
        nbformat.write(notebook, partial)
    if target != working_copy:
        working_copy.unlink()
    return target


def _run_notebook(source: Path, target: Path, folder: Path, stage: str) -> nbformat.NotebookNode:
    os.environ[STAGE] = stage
    os.environ["PYTHONPATH"] = str(PROJECT)  # an editable install may point at another clone
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")  # from loky's tidying up
    parameters = None if folder == PROJECT else {"folder": os.path.relpath(folder, PROJECT)}
    return papermill.execute_notebook(
        source,
        target,
        parameters=parameters,
        kernel_name="python3",
        kernel_manager_class=_KernelWithWorkers,
        cwd=source.parent,
        progress_bar=False,
        request_save_on_cell_execute=False,
        coalesce_streams=True,  # as JupyterLab would save them
        extra_arguments=["--IPKernelApp.capture_fd_output=False", "--log-level=ERROR"],
    )


def _remove_clutter(notebook: nbformat.NotebookNode) -> None:
    """Remove times and dates, which would clutter a diff, and widgets, which need a live kernel."""
    notebook.metadata.pop("papermill")
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        tags = cell.metadata.get("tags")
        cell.metadata = {"tags": tags} if tags else {}
        if cell.cell_type == "code":
            cell.outputs = [
                output for output in cell.outputs if WIDGET not in output.get("data", {})
            ]


def _move_into_results(outputs: Path, results: Path) -> None:
    """Move each file and folder that a notebook wrote, in place of the one of the same name."""
    for path in list(outputs.iterdir()):
        results.mkdir(exist_ok=True)
        shutil.rmtree(results / path.name, ignore_errors=True)
        path.replace(results / path.name)
    outputs.rmdir()


def retry_missing_corpora(folder: Path) -> None:
    """Make DVC run the stage `corpora` again next time, if a corpus could not be downloaded.

    That stage succeeds without the corpus, so DVC runs it again only if one of its outputs is gone.
    """
    if any(folder.glob(f"data/prepared/*/*/{NOTE}")):
        shutil.rmtree(folder / LINKS / "corpora", ignore_errors=True)


def _leave_with_dvc() -> None:
    """End this process when DVC ends.

    DVC starts a stage through a shell. Bash replaces itself with the stage, so that DVC is our
    parent. Dash stays in between, so that DVC is our parent's parent.
    """
    parent = psutil.Process(os.getppid())
    parent_is_shell = "lib.stage" in parent.cmdline()[-1]
    if parent_is_shell:
        dvc_pid = parent.ppid()
        leave_with_parent(lambda: parent.ppid() == dvc_pid)
    else:
        leave_with_parent()


def main(name: str, as_stage: bool = True) -> str | None:
    """Run the notebook, and return an error message, or None if it succeeded."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if "DVC_STAGE" in os.environ:  # DVC does not hand a SIGTERM on
        _leave_with_dvc()
    try:
        if as_stage:
            retry_missing_corpora(Path.cwd())
        executed = execute(name, Path.cwd().resolve(), as_stage)
        print(f"Wrote {os.path.relpath(executed)}")
    except (DeadKernelError, KeyboardInterrupt):
        logging.disable()  # asyncio would report the cell that was cut short
        return f"{name} was stopped, or ran out of memory. Run it again to go on from there."
    except OSError as error:  # such as a full disk, or a checkout that cannot be written to
        return f"{name}: {error}"
    except papermill.PapermillExecutionError as error:
        if error.ename in ONE_LINE_ERRORS:
            return f"{name}: {error.evalue}"
        return f"{error}\nexecuted/{name}.ipynb has the notebook up to there."
    return None


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m lib.stage", description=__doc__)
    parser.add_argument("notebook", help="such as 03_saliency")
    parser.add_argument("--read-back", action="store_true")
    options = parser.parse_args()
    sys.exit(main(options.notebook, not options.read_back))
