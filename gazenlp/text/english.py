"""A warning for text that is mostly not English, where the user named no other language."""

import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable
from itertools import islice

from gazenlp.arguments import argument

WORDS_JUDGED = 100_000  # words from the start of a text, by which its language is judged
_FEWEST_LETTERS = 12  # a shorter text is taken for English
_VERY_COMMON = 3e-4  # the probability of a word such as "great" or "world"
_VERY_COMMON_SHARE = 0.4  # a text with more than this share of such words is English
# The English list also has the short words of these languages, such as "der" and "la".
_RIVAL_LANGUAGES = "de es fr id it nl pl pt ru sv tr".split()
# The scripts of the languages that `check_language` accepts, as Unicode names them.
_SUPPORTED_SCRIPTS = tuple(
    "LATIN CYRILLIC GREEK ARABIC HEBREW DEVANAGARI BENGALI TAMIL HANGUL".split()
)


def mostly_english(words: Iterable[str]) -> bool:
    """Tell whether very common English words abound, or at least half of the words are English.

    Capitalised words may be names, so they are not counted.
    """
    from wordfreq import get_frequency_dict

    runs_of_letters = re.findall(r"[^\W\d_]+", " ".join(words))
    counts = Counter(word.lower() for word in runs_of_letters if not word.istitle())
    letters = sum(len(word) * count for word, count in counts.items())
    if letters < _FEWEST_LETTERS:
        return True

    # The tests go from quick to slow, so that most English text needs only the short English list.
    short_list = get_frequency_dict("en", "small")
    very_common = sum(
        count for word, count in counts.items() if short_list.get(word, 0) > _VERY_COMMON
    )
    if very_common > _VERY_COMMON_SHARE * counts.total():
        return True
    half = counts.total() / 2
    if _count_foreign(counts, short_list) <= half:
        return True
    return _count_foreign(counts, get_frequency_dict("en", "best")) <= half


def _count_foreign(counts: Counter[str], english: dict[str, float]) -> int:
    """Count the words that English lacks, or that another language has ten times as often."""
    from wordfreq import get_frequency_dict

    rivals = [get_frequency_dict(language, "small") for language in _RIVAL_LANGUAGES]
    foreign = 0
    for word, count in counts.items():
        in_rivals = max(rival.get(word, 0) for rival in rivals)
        if in_rivals >= 10 * english.get(word, 0):  # always true of a word that English lacks
            foreign += count
    return foreign


def _in_supported_script(words: Iterable[str]) -> bool:
    """Tell whether most letters are of a script for which a language can be named."""
    letters = Counter(filter(str.isalpha, "".join(words)))
    supported = sum(
        count
        for letter, count in letters.items()
        if unicodedata.name(letter, "").startswith(_SUPPORTED_SCRIPTS)
    )
    return supported > letters.total() / 2


def warn_unless_english(words: Iterable[str], file: object, language: str = "en") -> None:
    """Warn, naming `file`, if the words are read as English but seem to be of another language."""
    if language != "en":
        return
    first_words = list(islice(words, WORDS_JUDGED))
    if mostly_english(first_words):
        return
    if _in_supported_script(first_words):
        example = argument("language", "de")
        advice = f"simulate, fit, predictors and saliency take another language, as in {example}"
    else:
        advice = "gazenlp has no word frequencies for its script, so do not rely on the results"
    warnings.warn(f"{file}: it seems to be mostly not English; {advice}", stacklevel=2)
