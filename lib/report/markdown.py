"""Code and tables as Markdown, for the notebooks and the manual."""

import inspect
import textwrap
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import Markdown

from gazenlp.files import atomic


def source(*definitions: Any) -> Markdown:
    """The very code that runs, so that a notebook cannot show a stale copy."""
    code = "\n\n".join(textwrap.dedent(inspect.getsource(item)) for item in definitions)
    return Markdown(f"```python\n{code}```")


def publish(path: Path, table: pd.DataFrame) -> Markdown:
    """Write a table that the README or a model card includes, and show it."""
    text = table.to_markdown(index=False, disable_numparse=True)
    with atomic(path) as partial:
        partial.write_text(text + "\n", encoding="utf-8", newline="\n")
    return Markdown(text)
