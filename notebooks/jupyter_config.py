"""For `make lab`: saving a notebook that was not changed leaves its file, and so its stage, as is.

JupyterLab would write this machine's version of Python into it, and which cells are folded.
"""

import json
from pathlib import Path
from typing import Any


def keep_metadata(model: dict[str, Any], path: str, contents_manager: Any) -> None:
    file = Path(contents_manager.root_dir, path)
    if model["type"] == "notebook" and file.parent.name == "notebooks" and file.exists():
        model["content"]["metadata"] = json.loads(file.read_bytes())["metadata"]
        for cell in model["content"]["cells"]:
            cell["metadata"] = {key: v for key, v in cell["metadata"].items() if key == "tags"}


get_config().FileContentsManager.pre_save_hook = keep_metadata  # noqa: F821
