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
        self.words, self.text = list(words), " ".join(" ".join(words).split())
        plain = straighten(self.text)
        self.owner = np.full(len(plain), -1)  # the word of each character of a core
        self.stop = range(*found.span()) if (found := _FULL_STOP.search(plain)) else range(0)
        self.pairs = _pairs(plain)
        opening, closing = ({pair[side] for pair in self.pairs} for side in (0, 1))
        # The word of each character but the spaces. A user's own token may be empty or hold one.
        self.word = np.repeat(range(len(words)), [len("".join(word.split())) for word in words])
        self.places = np.flatnonzero([character != " " for character in plain])
        for number in np.unique(self.word):
            start, end = self.places[self.word == number][[0, -1]] + [0, 1]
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
        # Until the grammar says more, any word may go; but the halves of a pair go together.
        ties = [(self.owner[a], self.owner[b]) for a, b in self.pairs if self.owner[a] >= 0]
        free = set(self.cores).difference(*ties)
        self.cuts = [(word, word) for word in free] + ties  # the first word and the last of each
        self.commas: list[tuple[int, int]] | None = None  # a word, and a break that it needs

    def _hold_marks_of_cores(self) -> None:
        """A mark whose partner is inside a core joins the nearest core on that side."""
        while held := [p for p in self.pairs if (self.owner[p[0]] < 0) != (self.owner[p[1]] < 0)]:
            start, end = held[0]
            inside = start + np.flatnonzero(self.owner[start : end + 1] >= 0)
            self.owner[start : inside[0]] = self.owner[inside[0]]
            self.owner[inside[-1] : end + 1] = self.owner[inside[-1]]

    def cut(self, start: int, end: int) -> tuple[int, int] | None:
        """The first and last word of these characters, unless they are part of a word or a pair."""
        inside = set(self.owner[start:end]) - {-1}
        enclosed = [set(self.owner[a : b + 1]) - {-1} for a, b in self.pairs]
        parts_pair = any(set() < inside & words < words for words in enclosed)
        parts_pair |= self.text[:start].endswith(('"', "“")) or self.text[end:][:1] == ":"  # speech
        parts_word = inside & {*self.owner[:start][-1:], *self.owner[end:][:1]}
        return (min(inside), max(inside)) if inside and not (parts_pair or parts_word) else None

    def characters(self, keep: np.ndarray) -> np.ndarray:
        """Which stay with these words. Without `commas`, two breaks in a gap were an aside's."""
        in_word = np.append(keep, False)[self.owner]
        if in_word.sum() == (self.owner >= 0).sum():
            return np.ones(len(self.text), bool)
        kept = in_word.copy()
        for start, end in self.pairs:
            kept[[start, end]] = in_word[start : end + 1].any()
        kept[self.stop] = in_word.any()
        commas = [place for word, place in self.commas or () if keep[word]]
        for a, b in pairwise(np.flatnonzero(in_word)):
            if b > a + 1 and (found := self.breaks[(a < self.breaks) & (self.breaks < b)]).size:
                runs = np.split(found, np.flatnonzero(np.diff(found) > 1) + 1)
                needed = [r for r in runs if self.text[r[0]] in ";:" or r[0] in commas]
                untouched = self.owner[a + 1 : b].max() < 0
                if needed or untouched or (len(runs) == 1 and self.commas is None):
                    kept[(needed or runs)[-1]] = True
        return kept

    def left(self, kept: np.ndarray) -> str:
        """The text of these `characters`."""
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
