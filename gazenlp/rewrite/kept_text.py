"""What is left of a sentence when some words go: text that reads normally, as it was typed."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from gazenlp.text.detokenize import capitalize
from gazenlp.text.sentences import straighten

NO_WORD = -1  # in `Sentence.core_word`, a character that belongs to no word's core

_CLOSING_MARK = {"(": ")", "[": "]", "{": "}", '"': '"', "'": "'"}
_BRACKET_OR_QUOTE = re.compile(r"[][(){}\"]|(?<!\w)'|'(?!\w)")  # not the apostrophe of "don't"
_BREAK = re.compile(r"[,;:]+|[-–—]+|\.\.+|…")
_FULL_STOP = re.compile(r"[.!?…]+(?=[\"')\]} ]*$)")

Cut = tuple[int, int]  # the first and the last of a run of words that may be deleted together


class Sentence:
    """A sentence, with the role of each of its characters.

    A word's *core* is the word without the punctuation around it, and is kept or deleted whole:
    `-80`, `C++`, `U.S.`, `students'`, `(CNN)Serena`. Any other character is a space, one of a pair
    of brackets or quotation marks, a *break* such as a comma or a dash, or the full stop.

    A *place* is the index of a character in `text`. Words are numbered from 0.

    Attributes:
        words: The words as they were given. A user's own token may be empty or hold a space.
        text: The words, with one space between them.
        printed: The places of all characters but the spaces.
        word_of_printed: The word of each of those characters.
        core_word: For each place, the word whose core it is in, or `NO_WORD`.
        words_with_core: The words that have a core, unlike a lone dash.
        pairs: The places of each opening mark and its closing mark.
        breaks: The places of the breaks.
        full_stop: The places of the mark that ends the sentence, if it has one.
        cuts: The runs of words that may go. Until the grammar is applied, any word may.
        commas: Once the grammar is applied, pairs of a word and the place of a break it needs.
    """

    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self.text = " ".join(" ".join(words).split())
        plain_text = straighten(self.text)

        self.printed = np.flatnonzero([character != " " for character in plain_text])
        word_lengths = [len("".join(word.split())) for word in words]
        self.word_of_printed = np.repeat(range(len(words)), word_lengths)

        full_stop = _FULL_STOP.search(plain_text)
        self.full_stop = range(*full_stop.span()) if full_stop else range(0)
        self.pairs = _paired_marks(plain_text)

        self.core_word = self._find_cores(plain_text)
        self._attach_lone_marks()
        self.words_with_core = np.unique(self.core_word[self.core_word != NO_WORD])
        self.breaks = self._find_breaks()

        self.cuts = self._unconstrained_cuts()
        self.commas: list[tuple[int, int]] | None = None

    def cut(self, start: int, end: int) -> Cut | None:
        """Return the run of words in `text[start:end]`, or None if it cannot go by itself.

        It cannot if it is only part of a word, of a quotation or of a bracket. Nor can the first
        words of a quotation go, or those before a colon, which may name its speaker.
        """
        words = self._words_between(start, end)
        if not words:
            return None
        neighbours = {*self.core_word[:start][-1:], *self.core_word[end : end + 1]}
        if words & neighbours:
            return None
        for opening, closing in self.pairs:
            enclosed = self._words_between(opening, closing + 1)
            if words & enclosed and enclosed - words:
                return None
        if self.text[:start].endswith(('"', "“")) or self.text[end:].startswith(":"):
            return None
        return min(words), max(words)

    def kept_characters(self, keep_word: np.ndarray) -> np.ndarray:
        """Given whether each word stays, return whether each character of `text` does."""
        in_core = self.core_word != NO_WORD
        in_kept_core = in_core & keep_word[self.core_word]
        if np.array_equal(in_kept_core, in_core):
            return np.ones(len(self.text), bool)

        kept = in_kept_core.copy()
        for opening, closing in self.pairs:
            kept[[opening, closing]] = in_kept_core[opening : closing + 1].any()
        kept[self.full_stop] = in_kept_core.any()
        needed_commas = {place for word, place in self.commas or () if keep_word[word]}
        for before, after in pairwise(np.flatnonzero(in_kept_core).tolist()):
            if after > before + 1:
                kept[self._break_to_keep(before, after, needed_commas)] = True
        return kept

    def kept_text(self, kept: np.ndarray) -> str:
        """Given whether each character stays, return the text that they make."""
        if kept.all():
            return self.text
        text = ""
        last_place = None
        for place in np.flatnonzero(kept).tolist():
            if last_place is not None and place > last_place + 1:
                if self._needs_space(last_place, place):
                    text += " "
                elif place in self.full_stop and text.endswith((".", "!", "?")):
                    continue  # "She left the U.S." needs no second full stop
            text += self.text[place]
            last_place = place
        if self.full_stop and not self._closes_pair(self.full_stop[0] - 1):
            # If a quotation now ends the sentence, the full stop moves inside it: "We won."
            text = re.sub(r'(["”])\.$', r".\1", text)
        return capitalize(" ".join(text.split()))

    def _find_cores(self, plain_text: str) -> np.ndarray:
        """Strip each word of its outer punctuation, and return the word of each place."""
        leading_marks = {opening for opening, _ in self.pairs}
        trailing_marks = {closing for _, closing in self.pairs}
        trailing_marks.update(self.full_stop)
        trailing_marks.update(place for place, mark in enumerate(plain_text) if mark in ",;:")

        core_word = np.full(len(plain_text), NO_WORD)
        for word in np.unique(self.word_of_printed):
            places = self.printed[self.word_of_printed == word]
            start, end = places[0], places[-1] + 1
            while start < end and start in leading_marks:
                start += 1
            while start < end and end - 1 in trailing_marks:
                end -= 1
            if not _BREAK.fullmatch(plain_text[start:end]):
                core_word[start:end] = word
        return core_word

    def _attach_lone_marks(self) -> None:
        """Add a mark to the nearest core inside its pair, if its partner is part of a core.

        So the opening bracket of "(CNN)Serena" cannot be left behind when that word goes.
        """
        while (pair := self._pair_with_one_mark_in_core()) is not None:
            opening, closing = pair
            places = opening + np.flatnonzero(self.core_word[opening : closing + 1] != NO_WORD)
            first, last = places[0], places[-1]
            self.core_word[opening:first] = self.core_word[first]
            self.core_word[last : closing + 1] = self.core_word[last]

    def _pair_with_one_mark_in_core(self) -> tuple[int, int] | None:
        """Return the first pair of which exactly one mark is part of a core."""
        in_core = self.core_word != NO_WORD
        for opening, closing in self.pairs:
            if in_core[opening] != in_core[closing]:
                return opening, closing
        return None

    def _find_breaks(self) -> np.ndarray:
        """Return the places of the marks that are in no core, no pair and not the full stop."""
        other_marks = set(self.full_stop).union(*self.pairs)
        outside_cores = self.printed[self.core_word[self.printed] == NO_WORD]
        return np.array([place for place in outside_cores if place not in other_marks], int)

    def _unconstrained_cuts(self) -> list[Cut]:
        """Let any word go alone, except that two words which hold a pair of marks go together."""
        tied_words = [
            (self.core_word[opening], self.core_word[closing])
            for opening, closing in self.pairs
            if self.core_word[opening] != NO_WORD
        ]
        free_words = set(self.words_with_core).difference(*tied_words)
        return [(word, word) for word in free_words] + tied_words

    def _words_between(self, start: int, end: int) -> set[int]:
        return set(self.core_word[start:end]) - {NO_WORD}

    def _break_to_keep(self, before: int, after: int, needed_commas: set[int]) -> np.ndarray:
        """Return the places of the break, if any, that stays in a gap between two kept places."""
        no_break = self.breaks[:0]
        places = self.breaks[(before < self.breaks) & (self.breaks < after)]
        if not places.size:
            return no_break
        breaks = np.split(places, np.flatnonzero(np.diff(places) > 1) + 1)  # "--" is one break
        for mark in reversed(breaks):
            if mark[0] in needed_commas or self.text[mark[0]] in ";:":
                return mark
        if not self._words_between(before + 1, after):  # nothing was deleted here
            return breaks[-1]
        # Without a parse, a single break is kept, and two are taken for those of an aside.
        if self.commas is None and len(breaks) == 1:
            return breaks[0]
        return no_break

    def _needs_space(self, before: int, after: int) -> bool:
        """Tell whether a space goes between two kept places that were not neighbours."""
        if self._opens_pair(before) and self.text[before + 1] != " ":
            return False
        starts_word = self.core_word[after] != NO_WORD or self._opens_pair(after)
        followed_space = self.text[after - 1] == " "
        is_spaced_mark = followed_space and self.text[after] not in ",;:"  # such as a dash
        return starts_word or is_spaced_mark

    def _opens_pair(self, place: int) -> bool:
        """Tell whether an opening mark that is part of no core stands at this place."""
        is_opening = any(place == opening for opening, _ in self.pairs)
        return is_opening and self.core_word[place] == NO_WORD

    def _closes_pair(self, place: int) -> bool:
        return any(place == closing for _, closing in self.pairs)


def _paired_marks(plain_text: str) -> list[tuple[int, int]]:
    """Return the places of the brackets and quotation marks that belong together."""
    pairs: list[tuple[int, int]] = []
    unclosed: list[int] = []
    for match in _BRACKET_OR_QUOTE.finditer(plain_text):
        place, mark = match.start(), match[0]
        previous = plain_text[place - 1] if place else " "
        partners = [opening for opening in unclosed if _CLOSING_MARK[plain_text[opening]] == mark]
        can_close = not (mark == "'" and previous == " ")  # the '90s
        can_open = mark in _CLOSING_MARK and not (mark in "'\"" and previous.isalnum())  # 6" wide
        if partners and can_close:
            pairs.append((partners[-1], place))
            unclosed.remove(partners[-1])
        elif can_open:
            unclosed.append(place)
    return pairs
