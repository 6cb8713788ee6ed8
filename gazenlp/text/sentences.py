"""Text as sentences, words and tokens.

A word is what stands between white space, as an eye tracker sees it: `didn't,`. Its tokens are
what the models read: `did`, `n't` and `,`.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import TypeVar

from gazenlp.errors import InputError
from gazenlp.text.english import JUDGED, warn_unless_english

T = TypeVar("T")

MAX_WORD = 500  # characters
MAX_SENTENCE = 2000  # words

_TITLES = """mr mrs ms messrs dr prof rev fr st mt gen gov sen rep lt col sgt capt cpl maj adm
    cmdr det insp supt pres hon mme mlle vs v cf e.g i.e approx""".split()
_BEFORE_NUMBERS = """no nos fig figs eq eqs eqn vol vols p pp ch chap sec sect art para pt ref refs
    tab exp ed est ca tel ext apt mar apr jun jul sep mon tue tues wed thu thur thurs fri""".split()
_OTHER_ABBREVIATIONS = """etc al inc corp co ltd bros jr sr dept univ ave blvd rd ft lb lbs oz ph.d
    jan feb aug sept oct nov dec calif fla conn mich minn tenn ariz colo okla""".split()
_OPENERS = """a after also an and as at but for he her his how however i if in it its many most my
    no now on one our she so some that the their then there these they this those we what when
    where while who why yes yet you""".split()

_INITIALS = re.compile(r"(?:[A-Za-z]\.)+[A-Za-z]|[A-Z]")
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")  # the soft hyphen and zero-width marks
_ENDS = frozenset(".!?…।؟۔")  # with those of Hindi, Arabic and Urdu
_CLOSING = "\"'”’»)]“‘«"  # the last three close a quotation in German
_OPENING = "\"'“‘«([`"
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_FOOTNOTES = re.compile(rf"(?:\[(?:\d[\d,–-]*|[a-z])\]|[{_RAISED}])+$")
_LIST_NUMBER = re.compile(r"\d{1,2}\.")
_LAST_CHARACTERS = _ENDS | set(_CLOSING + _RAISED)
_STRAIGHT = str.maketrans("‘’‚`´“”„«»", "'''''\"\"\"\"\"")
_TOKEN = re.compile(
    rf"""(?i:{"|".join(map(re.escape, _TITLES + _OTHER_ABBREVIATIONS))})\.(?![.\w])
    | (?:[A-Za-z]\.){{2,}}(?![.\w]) | [A-HJ-Z]\.(?![.\w])
    | \w+(?:(?:[-'&.@]|(?<=\d)[,:/](?=\d))\w+)*
    | \.+ | -+ | \S""",
    re.VERBOSE,
)
_CLITIC = re.compile(r"(?:n't|'(?:s|re|ve|ll|d|m))$", re.IGNORECASE)


def split_words(text: str) -> list[str]:
    return (text if text.isascii() else _INVISIBLE.sub("", text)).split()


def ends_sentence(word: str, following: str) -> bool:
    word = _FOOTNOTES.sub("", word[-MAX_WORD:])
    bare = word.rstrip(_CLOSING)
    if bare[-1:] not in _ENDS or following.rstrip(_CLOSING) == ".":  # as in: Well . . .
        return False
    after = following.lstrip(_OPENING)
    if bare != word or bare.endswith(("!", "..", "…")):  # as in: "Stop!" he said
        return not after[:1].islower()
    if bare.endswith("?"):
        return True
    stem = bare[:-1].lstrip(_OPENING)
    if stem.lower() in _TITLES or (stem.lower() in _BEFORE_NUMBERS and after[:1].isdigit()):
        return False
    if stem.lower() in _OTHER_ABBREVIATIONS or _INITIALS.fullmatch(stem):
        quoted = after != following and following[0] not in "(["
        return after[:1].isupper() and (quoted or re.split("[,'’]", after.lower())[0] in _OPENERS)
    return True


def split_sentences(words: Sequence[str]) -> list[list[str]]:
    bounds = [0]
    for place, word in enumerate(words[:-1], start=1):
        ends = word[-1:] in _LAST_CHARACTERS and ends_sentence(word, words[place])
        if ends and not (place == bounds[-1] + 1 and _LIST_NUMBER.fullmatch(word)):
            bounds.append(place)
    return [list(words[start:end]) for start, end in pairwise([*bounds, len(words)]) if end]


def check_limits(words: Sequence[str], file: object, line: object) -> None:
    if len(words) > MAX_SENTENCE:
        raise InputError.at(file, line, f"a sentence has more than {MAX_SENTENCE} words")
    if max(map(len, words), default=0) > MAX_WORD:
        raise InputError.at(file, line, f"a word has more than {MAX_WORD} characters")


def read_sentences(
    lines: Iterable[tuple[int, str]],
    file: str,
    one_a_line: bool = False,
    blanks: bool = False,
    language: str = "en",
) -> Iterator[list[str]]:
    """Stream the sentences of running text. A line break is a space; a blank line ends one.

    With `one_a_line` and `blanks`, a blank line is a sentence of no words.
    """
    unfinished: list[str] = []
    first_words: list[str] = []
    for number, line in lines:
        words = split_words(line)
        if len(first_words) < JUDGED:
            first_words += words
        sentences = [words] if one_a_line else split_sentences(unfinished + words)
        for sentence in sentences:
            check_limits(sentence, file, number)
        unfinished = sentences.pop() if words and not one_a_line else []
        yield from (sentence for sentence in sentences if sentence or blanks)
    if not first_words:
        raise InputError.at(file, None, "there is no text in it")
    if unfinished:
        yield unfinished
    warn_unless_english(first_words, file, language)


def in_chunks(sentences: Iterable[list[T]], words: int = 20_000) -> Iterator[list[list[T]]]:
    """Groups of sentences of about so many words, to keep memory flat on any length of text."""
    chunk, size = [], 0
    for sentence in sentences:
        chunk.append(sentence)
        size += len(sentence)
        if size >= words:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def straighten(text: str) -> str:
    """The same text with typewriter quotation marks."""
    return text.translate(_STRAIGHT)


@lru_cache(maxsize=2**18)
def tokenize(word: str) -> tuple[str, ...]:
    """A word's tokens, much as in the Penn Treebank. Joined, they spell the straightened word."""
    tokens: list[str] = []
    for token in _TOKEN.findall(straighten(word)):
        clitic = _CLITIC.search(token, 1)
        tokens += [token[: clitic.start()], clitic.group()] if clitic else [token]
    return tuple(tokens)


def tokens_of(words: Iterable[str]) -> list[str]:
    return [token for word in words for token in tokenize(word)]
