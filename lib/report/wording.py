"""Tables, code and examples as a notebook's reader wants them."""

import inspect
import textwrap
from collections.abc import Iterable, Mapping
from itertools import compress
from typing import Any

import pandas as pd
from IPython.display import Markdown

from gazenlp.text.vectors import Row

POSITIVE_CONTROL = {"oracle": "oracle (positive control)"}


def tidy(table: pd.DataFrame, digits: int = 2) -> pd.DataFrame:
    """For showing: a dash for what is missing, no minus on a zero, and `45 M` for 45000000.0."""

    def column(values: pd.Series) -> pd.Series:
        known = values.dropna()
        if not pd.api.types.is_float_dtype(values) and not pd.api.types.is_integer_dtype(values):
            text = known.replace(POSITIVE_CONTROL)
        elif known.abs().max() >= 1e6:
            text = (known / 1e6).map("{:.3g} M".format)
        else:
            text = known.map(f"{{:z,.{0 if (known % 1 == 0).all() else digits}f}}".format)
        return text.astype(object).reindex(values.index, fill_value="–")

    texts = table.reset_index(drop=True).apply(column).set_axis(table.index)
    return texts.rename(index=POSITIVE_CONTROL)


def paragraphs(*texts: str) -> Markdown:
    """Those that are not empty. Lines and indentation within one count as spaces."""
    return Markdown("\n\n".join(" ".join(text.split()) for text in texts if text))


def example_lines(row: Row, outputs: Mapping[str, Iterable[int | str]]) -> list[str]:
    """A line each for the sentence, its reference, and what each model's labels keep of it."""
    shown = {"source": [1] * len(row["tokens"]), "reference": row["keep"], **outputs}
    width = max(map(len, shown))
    return [
        f"{name:{width}}  {' '.join(compress(row['tokens'], map(int, keep)))}"
        for name, keep in shown.items()
    ]


def source(*definitions: Any) -> Markdown:
    """The very code that runs, so that a notebook cannot show a stale copy."""
    code = "\n\n".join(textwrap.dedent(inspect.getsource(item)) for item in definitions)
    return Markdown(f"```python\n{code}```")
