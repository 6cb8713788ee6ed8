"""Whether a candidate may be offered as a paraphrase of its source. Both are lists of tokens."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

Tokens = Sequence[str]

NEGATIONS = set("not no never none nothing nobody neither nor without cannot".split())
NUMBERS = set(
    """zero two three four five six seven eight nine ten eleven twelve twenty thirty forty fifty
    hundred thousand million billion half twice""".split()
)
IN_FULL = {"n't": "not", "ca": "can", "wo": "will", "'m": "am", "'re": "are", "'ve": "have"}
BINDING = set("a an the to of for in on at with about from by into my your".split())
SLIGHT = BINDING | set(
    "is are am be do does did can could should would will i me one you we it some any".split()
)
LOOSE = set("the best good exactly really actually".split())
# The words in which a question is put, and which may therefore come and go.
FRAME = SLIGHT | LOOSE | set("there that which what how way ways possible someone".split())
ALIKE = {"which": "what", "could": "can", "you": "i", "one": "i", "would": "will"}
METHOD = (  # the ways of asking how to do something
    r"^(how (do|can|should|could|would) (i|you|we|one)|how does one|how to"
    r"|wh(at|ich) (is|are)( some| of| the| a| best| good)* ways? to|what (should|can) i do to)\b"
)


def wording(tokens: Tokens) -> list[str]:
    """Without case, punctuation and contractions."""
    words = [token.lower() for token in tokens if any(map(str.isalnum, token))]
    asked = ("what", "who", "how", "where", "it", "that", "there")
    pairs = pairwise(["", *words])
    return ["is" if w == "'s" and last in asked else IN_FULL.get(w, w) for last, w in pairs]


def _numbers(tokens: Tokens) -> list[str]:
    """In their order, with their signs and symbols."""
    symbols = set("$£€¥₹%°+#−-")
    lowered = (token.lower() for token in tokens)
    return [t for t in lowered if t in NUMBERS | symbols or any(map(str.isdigit, t))]


def _names(tokens: Tokens) -> list[str]:
    """Words with a capital that do not owe it to starting a sentence."""
    judged = [(t, t[1:] if last in ".?!" else t) for last, t in pairwise([".", *tokens])]
    return [token for token, part in judged if part != part.lower() and token != "I"]


def _repeats(words: Tokens) -> set[tuple[str, ...]]:
    phrases = Counter([*pairwise(words), *((_stem(w),) for w in words if w not in FRAME)])
    doubled = {pair for pair in pairwise(words) if pair[0] == pair[1]}
    return {phrase for phrase, count in phrases.items() if count > 1} | doubled


def keeps_guarantees(source: Tokens, candidate: Tokens) -> bool:
    """It differs, repeats no phrase, and has the same numbers, names and negations."""
    old, new = wording(source), wording(candidate)
    names = {name.lower() for name in _names(source) + _names(candidate)}
    return (
        new not in (old, [])
        and _repeats(new) <= _repeats(old)
        and _numbers(source) == _numbers(candidate)
        and [w for w in old if w in names] == [w for w in new if w in names]
        and set(_names(source)) <= set(candidate)  # with their capitals
        and sum(w in NEGATIONS for w in old) == sum(w in NEGATIONS for w in new)
    )


def _kind(words: Tokens) -> str:
    text = " ".join(words)
    if re.match(METHOD, text):
        return "method"
    first = "can" if text.startswith("is it possible") else words[0]
    return ALIKE.get(first, first)


def _stem(word: str) -> str:
    return re.sub(r"(?<=...)(ing|ed|es|s|e)$", "", word)


def keeps_topic(source: Tokens, candidate: Tokens) -> bool:
    """It asks the same kind of question about the same things.

    No synonym is let through: the large model turns "early" into "late" as readily as "film" into
    "movie".
    """
    old, new = wording(source), wording(candidate)
    had, has = ({_stem(word) for word in words if word not in FRAME} for words in (old, new))
    marks = ["did", "or", *["i"] * ("my" in old), *["you"] * ("your" in old)]
    alike = _kind(old) == _kind(new) and all((w in old) == (w in new) for w in marks)
    return alike and had == has


def changes_only_frame(source: Tokens, candidate: Tokens) -> bool:
    """The other words keep their forms, their order and their articles.

    That is all that the small model does well.
    """

    def rest(tokens: Tokens) -> tuple[list[Any], list[str]]:
        text = re.sub(METHOD, "", " ".join(wording(tokens)))
        words = re.sub(r"\b(is|are|there) (some of|some|any)\b", r"\1", text).split()
        pairs = pairwise(["", *words])
        bound = [(last * (last in BINDING), word) for last, word in pairs if word not in FRAME]
        return bound, [ALIKE.get(word, word) for word in words if word in FRAME - LOOSE]

    return rest(source) == rest(candidate)


def is_rebuilt(source: Tokens, candidate: Tokens) -> bool:
    """It differs by more than endings, articles, prepositions, auxiliaries and pronouns.

    Where the large model changes only those, it mostly repeats the slips of its training data.
    """
    old, new = ([_stem(w) for w in wording(t) if w not in SLIGHT] for t in (source, candidate))
    return old != new


def doubt(source: Tokens, candidate: Tokens, large: bool) -> int | None:
    """0 for a candidate to offer first, and 1 for a second choice. None is never offered."""
    if not (keeps_guarantees(source, candidate) and keeps_topic(source, candidate)):
        return None
    if large and is_rebuilt(source, candidate):
        return 0
    return 1 if changes_only_frame(source, candidate) else None
