"""Text as HTML, with each word shaded by its reading time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from html import escape
from itertools import groupby
from pathlib import Path

import pandas as pd

from ..data.files import atomic
from ..errors import InputError

WHITE_MS, DARKEST_MS = 50, 450  # one scale for all texts, so that their maps can be compared
SHOWN = 50  # sentences, in a notebook

_OPENING = (  # the classes keep a notebook from reading $...$ as mathematics
    '<div class="tex2jax_ignore mathjax_ignore" '
    'style="background:white;color:black;font:16px/1.9 Georgia,serif;padding:.5em">\n'
)
_CLOSING = (
    f'<p style="color:#555;font-size:12px">Predicted reading time: white is {WHITE_MS} ms or less, '
    f"and the darkest is {DARKEST_MS} ms or more. Point at a word for its time.</p></div>\n"
)


def _paragraphs(table: pd.DataFrame) -> Iterator[str]:
    shade = ((table["ms"] - WHITE_MS) / (DARKEST_MS - WHITE_MS)).clip(0, 1)
    words = zip(table["sentence"], table["word"], table["ms"], shade, strict=True)
    for _, sentence in groupby(words, key=lambda word: word[0]):
        spans = (
            f'<span style="background:rgba(66,146,214,{share:.2f});padding:.15em" '
            f'title="{ms:.0f} ms">{escape(word)}</span>'
            for _, word, ms, share in sentence
        )
        yield f'<p style="margin:.3em 0">{" ".join(spans)}</p>\n'


class Saliency(pd.DataFrame):
    """A DataFrame that a notebook shows as a heat map. Any slice or copy is a plain one."""

    def _repr_html_(self) -> str:
        more = f"<p>The first {SHOWN} sentences are shown.</p>"
        shown = self[self["sentence"] < SHOWN]
        return _OPENING + "".join(_paragraphs(shown)) + more * (len(shown) < len(self)) + _CLOSING


def with_page(tables: Iterable[pd.DataFrame], path: Path) -> Iterator[pd.DataFrame]:
    """Hand the tables on, while writing their heat map as a web page."""
    if path.exists() and not path.is_file():
        raise InputError.at(path, None, "it is not a plain file; name one for the heat map")
    with atomic(path.resolve()) as partial, partial.open("w", encoding="utf-8") as page:
        page.write(f'<!doctype html>\n<meta charset="utf-8">\n<title>Saliency</title>\n{_OPENING}')
        for table in tables:
            page.writelines(_paragraphs(table))
            yield table
        page.write(_CLOSING)
