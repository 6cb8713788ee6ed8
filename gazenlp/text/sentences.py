"""Text as sentences, words and tokens.

A word is what stands between white space, as an eye tracker sees it: `didn't,`. Its tokens are
what the models read: `did`, `n't` and `,`.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import TypeVar

from gazenlp.errors import InputError
from gazenlp.text.english import WORDS_JUDGED, warn_unless_english

T = TypeVar("T")

MAX_WORD = 500  # characters
MAX_SENTENCE = 2000  # words

# A full stop after one of these never ends a sentence.
_TITLES = """mr mrs ms messrs dr prof rev fr st mt gen gov sen rep lt col sgt capt cpl maj adm
    cmdr det insp supt pres hon mme mlle vs v cf e.g i.e approx""".split()
# These are abbreviations only if a number follows, as in "Fig. 2".
_BEFORE_NUMBERS = """no nos fig figs eq eqs eqn vol vols p pp ch chap sec sect art para pt ref refs
    tab exp ed est ca tel ext apt mar apr jun jul sep mon tue tues wed thu thur thurs fri""".split()
# After one of these, a new sentence needs a capital, and a quotation mark or one of _FIRST_WORDS.
_OTHER_ABBREVIATIONS = """etc al inc corp co ltd bros jr sr dept univ ave blvd rd ft lb lbs oz ph.d
    jan feb aug sept oct nov dec calif fla conn mich minn tenn ariz colo okla""".split()
# These words often start a sentence, and are seldom part of a name.
_FIRST_WORDS = """a after also an and as at but for he her his how however i if in it its many
    most my no now on one our she so some that the their then there these they this those we what
    when where while who why yes yet you""".split()

_INITIALS = re.compile(r"(?:[A-Za-z]\.)+[A-Za-z]|[A-Z]")  # "U.S" or "B", before their full stop
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")  # the soft hyphen and zero-width marks
_ENDS = frozenset(".!?…।؟۔")  # with those of Hindi, Arabic and Urdu
_CLOSING_MARKS = "\"'”’»)]“‘«"  # the last three close a quotation in German
_OPENING_MARKS = "\"'“‘«([`"
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_FOOTNOTES = re.compile(rf"(?:\[(?:\d[\d,–-]*|[a-z])\]|[{_SUPERSCRIPTS}])+$")  # [1], [a] or ²
_LIST_NUMBER = re.compile(r"\d{1,2}\.")
_LAST_CHARACTERS = _ENDS | set(_CLOSING_MARKS + _SUPERSCRIPTS)  # those in which a sentence can end
_STRAIGHT = str.maketrans("‘’‚`´“”„«»", "'''''\"\"\"\"\"")
_ABBREVIATION = "|".join(map(re.escape, _TITLES + _OTHER_ABBREVIATIONS))
_TOKEN = re.compile(
    rf"""(?i:{_ABBREVIATION})\.(?![.\w])           # Dr.
    | (?:[A-Za-z]\.){{2,}}(?![.\w])                # U.S.
    | [A-HJ-Z]\.(?![.\w])                          # an initial; "I." more often ends a sentence
    | \w+(?:(?:[-'&.@]|(?<=\d)[,:/](?=\d))\w+)*    # a word, such as well-known, AT&T or 1,000
    | \.+ | -+                                     # an ellipsis or a dash
    | \S                                           # any other character
    """,
    re.VERBOSE,
)
_CLITIC = re.compile(r"(?:n't|'(?:s|re|ve|ll|d|m))$", re.IGNORECASE)


def split_words(text: str) -> list[str]:
    """Split a text at white space, and drop invisible characters such as soft hyphens."""
    if not text.isascii():
        text = _INVISIBLE.sub("", text)
    return text.split()


def ends_sentence(word: str, following: str) -> bool:
    """Tell whether a sentence ends between `word` and the word that follows it."""
    word = _FOOTNOTES.sub("", word[-MAX_WORD:])
    unclosed = word.rstrip(_CLOSING_MARKS)
    if unclosed[-1:] not in _ENDS:
        return False
    if following.rstrip(_CLOSING_MARKS) == ".":  # as in: Well . . .
        return False

    closes_quotation = unclosed != word
    if closes_quotation or unclosed.endswith(("!", "..", "…")):
        goes_on = following.lstrip(_OPENING_MARKS)[:1].islower()  # as in: "Stop!" he said
        return not goes_on
    if unclosed.endswith("?"):
        return True
    return _full_stop_ends_sentence(unclosed[:-1].lstrip(_OPENING_MARKS), following)


def _full_stop_ends_sentence(stem: str, following: str) -> bool:
    """Tell whether the full stop after `stem` ends a sentence, or only marks an abbreviation."""
    next_word = following.lstrip(_OPENING_MARKS)
    if stem.lower() in _TITLES:
        return False
    if stem.lower() in _BEFORE_NUMBERS and next_word[:1].isdigit():
        return False
    if stem.lower() not in _OTHER_ABBREVIATIONS and not _INITIALS.fullmatch(stem):
        return True

    if not next_word[:1].isupper():
        return False
    opens_quotation = next_word != following and following[0] not in "(["
    next_stem = re.split("[,'’]", next_word.lower())[0]
    return opens_quotation or next_stem in _FIRST_WORDS


def split_sentences(words: Sequence[str]) -> list[list[str]]:
    """Group the words of a running text into sentences."""
    sentences = []
    start = 0
    for index, word in enumerate(words[:-1]):
        if word[-1:] not in _LAST_CHARACTERS:  # a quick test, which settles most words
            continue
        is_list_number = index == start and _LIST_NUMBER.fullmatch(word)
        if not is_list_number and ends_sentence(word, words[index + 1]):
            sentences.append(list(words[start : index + 1]))
            start = index + 1
    if start < len(words):
        sentences.append(list(words[start:]))
    return sentences


def check_limits(words: Sequence[str], file: object, line: object) -> None:
    """Refuse a sentence that is too long, or has too long a word, naming its file and line."""
    if len(words) > MAX_SENTENCE:
        raise InputError.at(file, line, f"a sentence has more than {MAX_SENTENCE} words")
    if max(map(len, words), default=0) > MAX_WORD:
        raise InputError.at(file, line, f"a word has more than {MAX_WORD} characters")


def read_sentences(
    lines: Iterable[tuple[int, str]],
    file: str,
    sentence_per_line: bool = False,
    blanks: bool = False,
    language: str = "en",
) -> Iterator[list[str]]:
    """Yield the words of each sentence of a running text, without holding the whole text.

    A line break counts as a space, and a blank line ends a sentence.

    Args:
        lines: The text's lines, each with its number.
        file: The text's name, for messages.
        sentence_per_line: Take each line as one sentence.
        blanks: With `sentence_per_line`, yield a blank line as a sentence of no words.
        language: The text's language. If it is "en", a text that seems not to be gets a warning.
    """
    unfinished: list[str] = []  # the last sentence so far, which the next line may continue
    first_words: list[str] = []
    for number, line in lines:
        words = split_words(line)
        if len(first_words) < WORDS_JUDGED:
            first_words += words

        sentences = [words] if sentence_per_line else split_sentences(unfinished + words)
        for sentence in sentences:
            check_limits(sentence, file, number)
        unfinished = []
        if words and not sentence_per_line:
            unfinished = sentences.pop()
        for sentence in sentences:
            if sentence or blanks:
                yield sentence

    if not first_words:
        raise InputError.at(file, None, "there is no text in it")
    if unfinished:
        yield unfinished
    warn_unless_english(first_words, file, language)


def in_chunks(sentences: Iterable[list[T]], words: int = 20_000) -> Iterator[list[list[T]]]:
    """Yield the sentences in groups of about this many words (or pieces), to limit memory."""
    chunk = []
    size = 0
    for sentence in sentences:
        chunk.append(sentence)
        size += len(sentence)
        if size >= words:
            yield chunk
            chunk = []
            size = 0
    if chunk:
        yield chunk


def straighten(text: str) -> str:
    """Replace curly quotation marks and apostrophes by straight ones."""
    return text.translate(_STRAIGHT)


@lru_cache(maxsize=2**18)
def tokenize(word: str) -> tuple[str, ...]:
    """Split a word into tokens, much as the Penn Treebank does.

    Joined together, the tokens spell the word with straight quotation marks.
    """
    tokens: list[str] = []
    for token in _TOKEN.findall(straighten(word)):
        clitic = _CLITIC.search(token, pos=1)
        if clitic:
            tokens += [token[: clitic.start()], clitic.group()]
        else:
            tokens.append(token)
    return tuple(tokens)


def tokens_of(words: Iterable[str]) -> list[str]:
    """Return the tokens of all the words, in one list."""
    return [token for word in words for token in tokenize(word)]
