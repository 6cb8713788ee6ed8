"""Text as HTML, with each word shaded by its reading time or saliency. It needs no script."""

from collections.abc import Container, Iterable, Iterator
from html import escape
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from gazenlp.errors import InputError
from gazenlp.files import atomic

SHOWN = 50  # sentences, in a notebook
COLOUR = "66,146,214"


class Scale(NamedTuple):
    """The same for all texts, so that their maps can be compared."""

    title: str
    white: float
    darkest: float
    label: str


MS = Scale("Predicted reading time", 50, 450, "{:.0f} ms")
SHARE = Scale("Saliency, against an even share of the sentence", 0, 2, "{:.1f}×")

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Saliency</title>
"""
# The classes that end in _ignore keep a notebook from reading $...$ as mathematics.
_OPENING = f"""<style>
.gaze {{background:white; color:black; font:18px/1.6 Georgia,serif; max-width:42em; margin:auto;
  padding:.5em 1em; overflow-wrap:anywhere}}
.gaze p {{margin:1em 0; text-align:left}}
.gaze span {{display:inline-block; position:relative; vertical-align:top; padding:0 .15em;
  margin-bottom:.2em}}
.gaze span:focus {{outline:2px solid black}}
.gaze figure, .gaze label, .gaze span::after {{font:14px/1.6 system-ui,sans-serif}}
.gaze span:is(:focus,:hover)::after {{content:attr(title); position:absolute; z-index:1;
  bottom:calc(100% + 3px); left:50%; transform:translateX(-50%); padding:0 .3em;
  white-space:nowrap; background:black; color:white; pointer-events:none}}
.gaze:has(input:checked) span {{text-align:center}}
.gaze:has(input:checked) span::after {{all:unset; content:attr(title); display:block;
  font:12px/1.6 system-ui,sans-serif}}
.gaze figure {{margin:0; max-width:26em}}
.gaze figure div {{display:flex; justify-content:space-between}}
.gaze .bar {{height:1em; border:1px solid #767676;
  background:linear-gradient(90deg,white,rgb({COLOUR}))}}
.gaze label {{display:inline-block; padding:.7em 0}}
</style>
<div class="gaze tex2jax_ignore mathjax_ignore">
"""
_CLOSING = "</p></div>\n"


def paragraph_starts(line_lengths: Iterable[int]) -> set[int]:
    """The numbers of the words that follow a blank line or, if none does, that start a line."""
    after_blank, line_starts, count = set[int](), set[int](), 0
    for words in line_lengths:
        (line_starts if words else after_blank).add(count)
        count += words
    return after_blank - {0, count} or line_starts


def _legend(scale: Scale) -> str:
    marks = scale.white, (scale.white + scale.darkest) / 2, scale.darkest
    low, middle, high = map(scale.label.format, marks)
    return (
        f'<figure><figcaption>{scale.title}</figcaption><div class="bar"></div>'
        f"<div><div>≤ {low}</div><div>{middle}</div><div>≥ {high}</div></div></figure>\n"
        '<label><input type="checkbox"> Show all values (or tap a word, or Tab to it)</label>\n<p>'
    )


def _sentence_starts(table: pd.DataFrame) -> pd.Series:
    ids = table.filter(["text", "sentence"])
    return ids.ne(ids.shift()).any(axis=1)


def _html(table: pd.DataFrame, starts: Container[int]) -> Iterator[str]:
    """Without any `starts`, each sentence is a paragraph."""
    opens = _sentence_starts(table)
    if "ms" in table:
        scale, values = MS, table["ms"]
    else:
        scale, values = SHARE, table["saliency"] * opens.groupby(opens.cumsum()).transform("size")
    yield _OPENING + _legend(scale)
    shades = ((values - scale.white) / (scale.darkest - scale.white)).clip(0, 1)
    words = zip(
        *(column.tolist() for column in (table["word"], opens, values, shades)), strict=True
    )
    for number, (word, sentence, value, shade) in enumerate(words):
        if number and sentence and (not starts or number in starts):
            yield "</p>\n<p>"
        yield (
            f'<span tabindex="0" style="background:rgba({COLOUR},{shade:.2f})" '
            f'title="{scale.label.format(value)}">{escape(word)}</span> '
        )


class Saliency(pd.DataFrame):
    """A DataFrame that a notebook shows as a heat map. Any slice or copy is a plain one."""

    _metadata = ["starts"]
    starts: Container[int] = ()

    def _repr_html_(self) -> str:
        shown = self[_sentence_starts(self).cumsum() <= SHOWN]
        more = f"</p><p>The first {SHOWN} sentences are shown." * (len(shown) < len(self))
        return "".join(_html(shown, self.starts)) + more + _CLOSING


def write_page(table: pd.DataFrame, path: Path, starts: Container[int]) -> None:
    if path.exists() and not path.is_file():
        raise InputError.at(path, None, "it is not a plain file; name one for the heat map")
    with atomic(path.resolve()) as partial, partial.open("w", encoding="utf-8") as page:
        page.writelines([_HEAD, *_html(table, starts), _CLOSING])
