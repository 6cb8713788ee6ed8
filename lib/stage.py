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
from base64 import b64decode, b64encode
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat
import papermill
import psutil
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from ruamel.yaml import YAML, YAMLError

from gazenlp.files import atomic
from gazenlp.progress import STAGE, leave_with_parent
from lib import MISSING_CORPUS_NOTE, PROJECT, SOURCE_LINKS
from lib.pictures import in_256_colours

# These errors are the user's to fix, so a stage reports them in one line, without a traceback.
ONE_LINE_ERRORS = [
    "InputError",
    "MissingCorpusError",
    "DamagedFileError",
    "OSError",
    "PermissionError",
]
PNG = "image/png"
WIDGET = "application/vnd.jupyter.widget-view+json"
SHARED_FOLDERS = ["scores", "curves"]  # in results/, with one file for each stage
# What a stage's `metrics` file and `plots` file hold if it has trained nothing.
EMPTY_FILES = {"metrics": "{}\n", "plots": "run,seed,epoch,training_loss,validation_score\n"}


class _KernelWithWorkers(AsyncKernelManager):
    """A kernel manager that leaves no training process behind when it stops the kernel."""

    async def shutdown_kernel(self, now: bool = False, restart: bool = False) -> None:  # type: ignore[override]
        """End the kernel's whole process group, and so its workers. They write files atomically."""
        with suppress(RuntimeError):  # it has ended already
            await self.signal_kernel(signal.SIGTERM)
        await self.finish_shutdown()
        await self.cleanup_resources()


def execute(name: str, folder: Path, as_stage: bool = True) -> Path:
    """Run a notebook for a pipeline, and return the path of the executed notebook.

    Args:
        name: The notebook's name, such as "03_saliency".
        folder: The pipeline's folder.
        as_stage: If false, the notebook runs as it does by hand, and results/ stays as it is.
    """
    source = PROJECT / "notebooks" / f"{name}.ipynb"
    working_copy = folder / "executed" / source.name
    outputs = _fresh_outputs(name, folder)

    notebook = _run_notebook(source, working_copy, folder, stage=name if as_stage else "")
    _remove_clutter(notebook)
    shrink_pictures(notebook)
    if as_stage:
        _fill_empty_outputs(_declaration(name, folder), folder, outputs)
    _move_into_results(outputs, folder / "results")

    target = source if folder == PROJECT else working_copy
    with atomic(target) as partial:
        nbformat.write(notebook, partial)
    if target != working_copy:
        working_copy.unlink()
    return target


def skip(name: str, folder: Path) -> None:
    """Leave a stage's outputs empty, without running its notebook. Its finished runs stay."""
    outputs = _fresh_outputs(name, folder)
    declaration = _declaration(name, folder)
    for path in _declared_paths(declaration, "outs"):
        is_in_results = path.parent.name == "results"
        output = outputs / path.name if is_in_results else folder / path
        output.mkdir(parents=True, exist_ok=True)
    _fill_empty_outputs(declaration, folder, outputs)
    _move_into_results(outputs, folder / "results")


def _lacks_section(folder: Path, section: str) -> bool:
    """Tell whether params.yaml leaves a section out.

    A broken file gives False, so that the notebook runs and reports what is wrong with it.
    """
    try:
        params = YAML(typ="safe").load(folder / "params.yaml")
    except YAMLError:
        return False
    return isinstance(params, dict) and params.get(section) is None


def _fresh_outputs(name: str, folder: Path) -> Path:
    """Return an empty folder for what a notebook writes."""
    outputs = folder / "executed" / name
    shutil.rmtree(outputs, ignore_errors=True)
    outputs.mkdir(parents=True)
    return outputs


def _run_notebook(source: Path, target: Path, folder: Path, stage: str) -> nbformat.NotebookNode:
    """Execute a notebook with papermill, which saves it as `target` even if a cell fails."""
    os.environ[STAGE] = stage
    os.environ["PYTHONPATH"] = str(PROJECT)  # an editable install may point at another clone
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")  # joblib's, at its exit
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


def shrink_pictures(notebook: nbformat.NotebookNode) -> None:
    """Store each picture of a notebook's outputs in 256 colours, to save space."""
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    for output in outputs:
        if PNG not in output.get("data", {}):
            continue
        smaller = in_256_colours(b64decode(output.data[PNG]))
        output.data[PNG] = b64encode(smaller).decode()


def _declaration(name: str, folder: Path) -> dict[str, Any]:
    """Return the entry in dvc.yaml of the stage that runs this notebook; empty if there is none."""
    if not (folder / "dvc.yaml").exists():
        return {}
    stages = YAML(typ="safe").load(folder / "dvc.yaml")["stages"]
    for stage in stages.values():
        if name in str(stage.get("cmd")).split():
            return dict(stage)
    return {}


def _declared_paths(declaration: dict[str, Any], kind: str) -> list[Path]:
    """Return the paths of a stage's `outs`, `metrics` or `plots`, without their options."""
    paths = []
    for entry in declaration.get(kind, []):
        if isinstance(entry, str):
            paths.append(entry)
        else:  # a dictionary from the path to its options
            paths.extend(entry)
    return [Path(path) for path in paths]


def _fill_empty_outputs(declaration: dict[str, Any], folder: Path, outputs: Path) -> None:
    """Give a stage all its declared outputs, even where params.yaml left its experiment out.

    DVC fails on a missing output. It warns of an empty folder, which Git would not keep either.
    """
    for kind, empty_content in EMPTY_FILES.items():
        for path in _declared_paths(declaration, kind):
            new_file = outputs / path.parent.name / path.name
            if path.parent.name in SHARED_FOLDERS and not new_file.exists():
                new_file.parent.mkdir(exist_ok=True)
                new_file.write_text(empty_content, encoding="utf-8")

    for path in _declared_paths(declaration, "outs"):
        has_new_version = path.parent.name == "results" and (outputs / path.name).exists()
        output = outputs / path.name if has_new_version else folder / path
        if output.is_dir() and not any(output.iterdir()):
            (output / ".gitkeep").touch()


def _move_into_results(outputs: Path, results: Path) -> None:
    """Move each file and folder that a notebook wrote, in place of the one of the same name."""
    for path in list(outputs.iterdir()):
        results.mkdir(exist_ok=True)
        target = results / path.name
        if path.name in SHARED_FOLDERS:  # the other stages' files stay
            _move_into_results(path, target)
        else:
            shutil.rmtree(target, ignore_errors=True)
            path.replace(target)
    outputs.rmdir()


def retry_missing_corpora(folder: Path) -> None:
    """Make DVC run the stage `corpora` again next time, if a corpus could not be downloaded.

    That stage succeeds without the corpus, so DVC runs it again only if one of its outputs is gone.
    """
    if any(folder.glob(f"data/prepared/*/*/{MISSING_CORPUS_NOTE}")):
        shutil.rmtree(folder / SOURCE_LINKS / "corpora", ignore_errors=True)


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


def main(name: str, as_stage: bool = True, needs: str | None = None) -> str | None:
    """Run the notebook, and return an error message, or None if it succeeded.

    A stage is skipped if params.yaml lacks the section that it `needs`.
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if "DVC_STAGE" in os.environ:  # DVC does not stop its stage when it is itself terminated
        _leave_with_dvc()
    try:
        if as_stage:
            retry_missing_corpora(Path.cwd())
        if as_stage and needs and _lacks_section(Path.cwd(), needs):
            skip(name, Path.cwd())
            print(f"params.yaml has no {needs}, so this stage has nothing to do.")
            return None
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
    parser.add_argument("--read-back", action="store_true", help="leave results/ as it is")
    parser.add_argument("--needs", metavar="SECTION", help="do nothing if params.yaml lacks it")
    options = parser.parse_args()
    sys.exit(main(options.notebook, not options.read_back, options.needs))
