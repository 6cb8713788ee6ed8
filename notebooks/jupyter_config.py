"""The settings of `make lab`."""

import json
from pathlib import Path
from typing import Any


def keep_metadata(model: dict[str, Any], path: str, contents_manager: Any) -> None:
    """Saving a notebook that was not changed leaves its file, and so its stage, as it is.

    JupyterLab would write this machine's version of Python into it, and which cells are folded.
    """
    file = Path(contents_manager.root_dir, path)
    if model["type"] == "notebook" and file.parent.name == "notebooks" and file.exists():
        model["content"]["metadata"] = json.loads(file.read_bytes())["metadata"]
        for cell in model["content"]["cells"]:
            cell["metadata"] = {key: v for key, v in cell["metadata"].items() if key == "tags"}


config = get_config()  # noqa: F821
config.FileContentsManager.pre_save_hook = keep_metadata
# By overrides.json there, a link to the manual opens the page, and not its Markdown in an editor.
config.LabApp.app_settings_dir = str(Path(__file__).resolve().parent)
