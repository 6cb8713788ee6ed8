"""Text as HTML, with each word shaded by its reading time or saliency. It has no JavaScript."""

from collections.abc import Container, Iterable, Iterator
from html import escape
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from gazenlp.errors import InputError
from gazenlp.files import atomic

SHOWN_SENTENCES = 50  # the most that a notebook shows
COLOUR = "66,146,214"  # red, green and blue


class Scale(NamedTuple):
    """A colour scale. It is the same for all texts, so that their maps can be compared."""

    title: str
    white: float  # the value up to which a word is white
    darkest: float  # the value from which a word has the full colour
    label: str  # the format of a value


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
    """Return the numbers of the words that start a paragraph, given the words in each line.

    These are the words after a blank line. In a text without one, they are those that start a line.
    """
    after_blank_line = set()
    line_starts = set()
    word_count = 0
    for words in line_lengths:
        if words:
            line_starts.add(word_count)
        else:
            after_blank_line.add(word_count)
        word_count += words
    after_blank_line -= {0, word_count}  # blank lines before or after the text divide nothing
    return after_blank_line if after_blank_line else line_starts


def _legend(scale: Scale) -> str:
    low = scale.label.format(scale.white)
    middle = scale.label.format((scale.white + scale.darkest) / 2)
    high = scale.label.format(scale.darkest)
    return (
        f'<figure><figcaption>{scale.title}</figcaption><div class="bar"></div>'
        f"<div><div>≤ {low}</div><div>{middle}</div><div>≥ {high}</div></div></figure>\n"
        '<label><input type="checkbox"> Show all values (or tap a word, or Tab to it)</label>\n<p>'
    )


def _starts_sentence(table: pd.DataFrame) -> pd.Series:
    """Tell for each word whether it is the first of its sentence."""
    ids = table.filter(["text", "sentence"])
    return ids.ne(ids.shift()).any(axis=1)


def _html(table: pd.DataFrame, starts: Container[int]) -> Iterator[str]:
    """Yield the heat map's HTML in parts, all but the closing tags.

    A sentence opens a paragraph if its first word's number is in `starts`, or if that is empty.
    """
    starts_sentence = _starts_sentence(table)
    if "ms" in table:
        scale = MS
        values = table["ms"]
    else:
        scale = SHARE
        sentence_lengths = starts_sentence.groupby(starts_sentence.cumsum()).transform("size")
        values = table["saliency"] * sentence_lengths
    shades = ((values - scale.white) / (scale.darkest - scale.white)).clip(0, 1)

    yield _OPENING + _legend(scale)
    columns = [column.tolist() for column in (table["word"], starts_sentence, values, shades)]
    for number, (word, is_first, value, shade) in enumerate(zip(*columns, strict=True)):
        opens_paragraph = is_first and (not starts or number in starts)
        if opens_paragraph and number > 0:
            yield "</p>\n<p>"
        yield (
            f'<span tabindex="0" style="background:rgba({COLOUR},{shade:.2f})" '
            f'title="{scale.label.format(value)}">{escape(word)}</span> '
        )


class Saliency(pd.DataFrame):
    """A DataFrame that a notebook shows as a heat map. A slice or a copy is a plain DataFrame."""

    _metadata = ["starts"]  # tells pandas that this is an attribute, and not a column
    starts: Container[int] = ()  # the numbers of the words that start a paragraph

    def _repr_html_(self) -> str:
        sentence_numbers = _starts_sentence(self).cumsum()
        shown = self[sentence_numbers <= SHOWN_SENTENCES]
        html = "".join(_html(shown, self.starts))
        if len(shown) < len(self):
            html += f"</p><p>The first {SHOWN_SENTENCES} sentences are shown."
        return html + _CLOSING


def write_page(table: pd.DataFrame, path: Path, starts: Container[int]) -> None:
    """Write the result of `saliency` as a web page. `starts` comes from `paragraph_starts`."""
    if path.exists() and not path.is_file():
        raise InputError.at(path, None, "it is not a plain file; name one for the heat map")
    with atomic(path.resolve()) as partial, partial.open("w", encoding="utf-8") as page:
        page.writelines([_HEAD, *_html(table, starts), _CLOSING])
