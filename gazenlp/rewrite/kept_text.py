"""What is left of a sentence when some words go: text that reads normally, as it was typed."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from gazenlp.text.detokenize import capitalize
from gazenlp.text.sentences import straighten

_CLOSING = {"(": ")", "[": "]", "{": "}", '"': '"', "'": "'"}
_BREAK = re.compile(r"[,;:]+|[-–—]+|\.\.+|…")
_FULL_STOP = re.compile(r"[.!?…]+(?=[\"')\]} ]*$)")


class Sentence:
    """Each character of `text` is white space, a mark, or part of one word's core.

    A core is kept or deleted whole: `-80`, `C++`, `U.S.`, `students'`, `(CNN)Serena`. The marks
    around it are paired brackets and quotation marks, breaks such as commas, and the full stop.
    """

    def __init__(self, words: Sequence[str]) -> None:
        self.words, self.text = list(words), " ".join(words)
        plain = straighten(self.text)
        self.owner = np.full(len(plain), -1)  # the word of each character of a core
        self.stop = range(*found.span()) if (found := _FULL_STOP.search(plain)) else range(0)
        self.pairs = _pairs(plain)
        opening, closing = ({pair[side] for pair in self.pairs} for side in (0, 1))
        for number, word in enumerate(re.finditer(r"\S+", plain)):
            start, end = word.span()
            while start < end and start in opening:
                start += 1
            while start < end and (
                end - 1 in closing or end - 1 in self.stop or plain[end - 1] in ",;:"
            ):
                end -= 1
            if not _BREAK.fullmatch(plain[start:end]):
                self.owner[start:end] = number
        self._hold_marks_of_cores()
        marks = opening | closing | set(self.stop)
        loose = [n for n in np.flatnonzero(self.owner < 0) if plain[n] != " " and n not in marks]
        self.breaks = np.array(loose, int)
        self.cores = np.unique(self.owner[self.owner >= 0])  # the words that have one

    def _hold_marks_of_cores(self) -> None:
        """A mark whose partner is inside a core joins the nearest core on that side."""
        while held := [p for p in self.pairs if (self.owner[p[0]] < 0) != (self.owner[p[1]] < 0)]:
            start, end = held[0]
            inside = start + np.flatnonzero(self.owner[start : end + 1] >= 0)
            self.owner[start : inside[0]] = self.owner[inside[0]]
            self.owner[inside[-1] : end + 1] = self.owner[inside[-1]]

    @property
    def ties(self) -> list[tuple[int, int]]:
        """The words that stay or go together, since each holds one mark of a pair."""
        return [(self.owner[a], self.owner[b]) for a, b in self.pairs if self.owner[a] >= 0]

    def characters(self, keep: np.ndarray, firm: Sequence[int] = ()) -> np.ndarray:
        """Which characters stay with these words. A break before a word in `firm` always does."""
        in_word = np.append(keep, False)[self.owner]
        if in_word.sum() == (self.owner >= 0).sum():
            return np.ones(len(self.text), bool)
        kept = in_word.copy()
        for start, end in self.pairs:
            kept[[start, end]] = in_word[start : end + 1].any()
        kept[self.stop] = in_word.any()
        places = np.flatnonzero(in_word).tolist()
        gaps = [(a, b) for a, b in pairwise(places) if self.owner[a] != self.owner[b]]
        between = [self._breaks_between(a, b) for a, b in gaps]
        crossed = [(gap, runs) for gap, runs in zip(gaps, between, strict=True) if runs]
        for number, ((a, b), runs) in enumerate(crossed):
            # Where a whole aside has gone, so do its commas, unless it stood beside another.
            beside = crossed[max(number - 1, 0) : number] + crossed[number + 1 : number + 2]
            after = a + 1 + np.flatnonzero(self.owner[a + 1 : b + 1] >= 0)
            strong = [
                run
                for run in runs
                if self.text[run[0]] in ";:" or self.owner[after[after > run[0]][0]] in firm
            ]
            if strong or len(runs) == 1 or any(len(other) == 1 for _, other in beside):
                kept[(strong or runs)[-1]] = True
        return kept

    def _breaks_between(self, start: int, end: int) -> list[np.ndarray]:
        found = self.breaks[(start < self.breaks) & (self.breaks < end)]
        return np.split(found, np.flatnonzero(np.diff(found) > 1) + 1) if found.size else []

    def left(self, keep: np.ndarray, firm: Sequence[int] = ()) -> str:
        kept = self.characters(keep, firm)
        if kept.all():
            return self.text
        opening = {start for start, _ in self.pairs if self.owner[start] < 0}
        output, last = "", None
        for place in np.flatnonzero(kept).tolist():
            character = self.text[place]
            if last is not None and place > last + 1:  # a space, unless a mark holds on to a word
                alone = self.text[place - 1] == " " and character not in ",;:"
                starts = self.owner[place] >= 0 or place in opening or alone
                if starts and (last not in opening or self.text[last + 1] == " "):
                    output += " "
                elif place in self.stop and output.endswith((".", "!", "?")):
                    continue
            output, last = output + character, place
        if self.stop and self.stop[0] - 1 not in (end for _, end in self.pairs):
            output = re.sub(r'(["”])\.$', r".\1", output)  # as in: "We won," he said.
        return capitalize(" ".join(output.split()))


def _pairs(plain: str) -> list[tuple[int, int]]:
    """The places of brackets and quotation marks that belong together."""
    pairs: list[tuple[int, int]] = []
    unclosed: list[int] = []
    for found in re.finditer(r"[][(){}\"]|(?<!\w)'|'(?!\w)", plain):
        place, mark = found.start(), found[0]
        waiting = [n for n in unclosed if _CLOSING[plain[n]] == mark]
        after_space = plain[place - 1 : place] in ("", " ")
        if waiting and not (mark == "'" and after_space):
            pairs.append((waiting[-1], place))
            unclosed.remove(waiting[-1])
        elif mark in _CLOSING and not (mark in "'\"" and plain[place - 1 : place].isalnum()):
            unclosed.append(place)
    return pairs
