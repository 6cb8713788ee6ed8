"""A warning for text that is mostly not English, where no other language was named."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable
from itertools import islice

JUDGED = 100_000  # words, from the start of a text
_FEWEST_LETTERS = 12
_NEIGHBOURS = "de es fr id it nl pl pt ru sv tr".split()  # English lists have their short words


def mostly_english(words: Iterable[str]) -> bool:
    """A word is foreign if English lacks it, or another language has it ten times as often.

    Capitalised words may be names, and do not count.
    """
    from wordfreq import get_frequency_dict

    spelt = re.findall(r"[^\W\d_]+", " ".join(words))
    counts = Counter(word.lower() for word in spelt if not word.istitle())
    half, common = counts.total() / 2, get_frequency_dict("en", "small")
    commonest = sum(count for word, count in counts.items() if common.get(word, 0) > 3e-4)
    if commonest > half * 0.8 or len("".join(counts.elements())) < _FEWEST_LETTERS:
        return True  # without loading the other languages

    def foreign(english: dict[str, float]) -> int:
        others = [get_frequency_dict(language, "small") for language in _NEIGHBOURS]
        return sum(
            count
            for word, count in counts.items()
            if max(other.get(word, 0) for other in others) >= 10 * english.get(word, 0)
        )

    return foreign(common) <= half or foreign(get_frequency_dict("en", "best")) <= half


def warn_unless_english(words: Iterable[str], file: object, language: str = "en") -> None:
    if language == "en" and not mostly_english(islice(words, JUDGED)):
        remedy = "simulate, fit, predictors and saliency take another language, as in --language de"
        warnings.warn(f"{file}: it seems to be mostly not English; {remedy}", stacklevel=2)
