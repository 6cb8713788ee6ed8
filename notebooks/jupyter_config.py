"""The settings of `make lab`."""

import json
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).resolve().parent


def keep_metadata(model: dict[str, Any], path: str, contents_manager: Any) -> None:
    """Before a notebook of the course is saved, undo JupyterLab's changes to its metadata.

    JupyterLab records this machine's version of Python, and which cells are folded. That would
    change the file of a notebook that nobody has edited, and DVC would run its stage again.
    """
    file = Path(contents_manager.root_dir, path)
    is_in_course = model["type"] == "notebook" and file.parent.name == "notebooks"
    if not is_in_course or not file.exists():
        return
    notebook = model["content"]
    notebook["metadata"] = json.loads(file.read_bytes())["metadata"]
    for cell in notebook["cells"]:
        cell["metadata"] = {key: value for key, value in cell["metadata"].items() if key == "tags"}


config = get_config()  # noqa: F821
config.FileContentsManager.pre_save_hook = keep_metadata
# overrides.json makes a link to the manual open the rendered page, and not an editor.
config.LabApp.app_settings_dir = str(FOLDER)
# The extension section-links makes such a link scroll to its section.
config.LabApp.extra_labextensions_path = [str(FOLDER / "labextensions")]
