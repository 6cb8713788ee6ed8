"""Tables, code and examples as a notebook's reader wants them."""

import inspect
import textwrap
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
from IPython.display import Markdown

from gazenlp.text.vectors import Row
from lib.report import labels

# The oracle cheats, so even a table of code names says what it is.
POSITIVE_CONTROL = {"oracle": labels.condition("oracle")}


def tidy(table: pd.DataFrame, digits: int = 2) -> pd.DataFrame:
    """Return a table of text for display, with numbers rounded to `digits` decimals.

    A missing value becomes a dash, a zero has no minus sign, and 45000000.0 becomes "45 M".
    The condition `oracle` is labelled as a positive control.
    """
    numbered = table.reset_index(drop=True)  # the index may repeat a label
    texts = numbered.apply(_column_as_text, digits=digits)
    return texts.set_axis(table.index).rename(index=POSITIVE_CONTROL)


def _column_as_text(column: pd.Series, digits: int) -> pd.Series:
    values = column.dropna()
    is_numeric = pd.api.types.is_float_dtype(column) or pd.api.types.is_integer_dtype(column)
    if not is_numeric:
        texts = values.replace(POSITIVE_CONTROL)
    elif values.abs().max() >= 1e6:
        texts = values.map(lambda value: f"{value / 1e6:.3g} M")
    elif (values % 1 == 0).all():
        texts = values.map(lambda value: f"{value:z,.0f}")
    else:
        texts = values.map(lambda value: f"{value:z,.{digits}f}")
    return texts.astype(object).reindex(column.index, fill_value="–")


def paragraphs(*texts: str) -> Markdown:
    """Return Markdown with a paragraph for each text that is not empty.

    Line breaks and indentation count as spaces, so a text can be a string of several lines.
    """
    one_line_texts = [" ".join(text.split()) for text in texts if text]
    return Markdown("\n\n".join(one_line_texts))


def example_lines(row: Row, outputs: Mapping[str, Iterable[int | str]]) -> list[str]:
    """Return a line each for a sentence, its reference compression and each model's compression.

    Args:
        row: A row of a compression corpus.
        outputs: For each model's name, a 1 for each token that it keeps and a 0 for each other.
    """
    decisions = {"source": [1] * len(row["tokens"]), "reference": row["keep"], **outputs}
    width = max(len(name) for name in decisions)
    lines = []
    for name, keep in decisions.items():
        kept_tokens = [token for token, flag in zip(row["tokens"], keep, strict=True) if int(flag)]
        lines.append(f"{name:{width}}  {' '.join(kept_tokens)}")
    return lines


def source(*definitions: Any) -> Markdown:
    """Return the source code of functions or classes, so that a notebook shows no stale copy."""
    parts = [textwrap.dedent(inspect.getsource(definition)) for definition in definitions]
    code = "\n\n".join(parts)
    return Markdown(f"```python\n{code}```")
