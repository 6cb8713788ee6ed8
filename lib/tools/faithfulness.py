"""Whether a candidate may be offered as a paraphrase of its source. Both are lists of tokens."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

Tokens = Sequence[str]

NEGATIONS = set("not no never none nothing nobody neither nor without cannot".split())
NUMBERS = set(
    """zero two three four five six seven eight nine ten eleven twelve twenty thirty forty fifty
    hundred thousand million billion half twice""".split()
)
IN_FULL = {"n't": "not", "ca": "can", "wo": "will", "'m": "am", "'re": "are", "'ve": "have"}
BINDING = set("a an the to of for in on at with about from by into my your".split())
# The words in which a question is put, and which may therefore come and go.
FRAME = BINDING | set(
    """some any is are am be do does did can could should would will i me one you we it 's there
    that which what how way ways best good possible exactly really actually someone go""".split()
)
LOOSE = set("some any the of best good exactly really actually".split())
ALIKE = {"which": "what", "could": "can", "you": "i", "one": "i", "we": "i", "would": "will"}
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
    return [token.lower() for token, part in judged if part != part.lower() and token != "I"]


def _repeats(words: Tokens) -> set[tuple[str, ...]]:
    phrases = Counter([*pairwise(words), *((word,) for word in words if word not in FRAME)])
    doubled = {pair for pair in pairwise(words) if pair[0] == pair[1]}
    return {phrase for phrase, count in phrases.items() if count > 1} | doubled


def keeps_guarantees(source: Tokens, candidate: Tokens) -> bool:
    """It differs, repeats no phrase, and has the same numbers, names and negations."""
    old, new = wording(source), wording(candidate)
    names = {*_names(source), *_names(candidate)}
    return (
        new not in (old, [])
        and _repeats(new) <= _repeats(old)
        and _numbers(source) == _numbers(candidate)
        and [w for w in old if w in names] == [w for w in new if w in names]
        and sum(w in NEGATIONS for w in old) == sum(w in NEGATIONS for w in new)
    )


def _kind(words: Tokens) -> str:
    text = " ".join(words)
    if re.match(METHOD, text):
        return "method"
    first = "can" if text.startswith("is it possible") else words[0]
    return ALIKE.get(first, first)


def _content(words: Tokens) -> list[tuple[str, str]]:
    """Each word that is no part of the frame, after the article or preposition that it has."""
    return [(last * (last in BINDING), w) for last, w in pairwise(["", *words]) if w not in FRAME]


def keeps_topic(source: Tokens, candidate: Tokens, verbatim: bool) -> bool:
    """It asks the same kind of question about the same things.

    If `verbatim`, only the frame may differ: the other words keep their order and their articles.
    """
    old, new = wording(source), wording(candidate)
    if _kind(old) != _kind(new) or ("did" in old) != ("did" in new):
        return False
    if verbatim:
        # "How do I" and "What is the best way to" both go on with a verb.
        rests = [re.sub(METHOD, "", " ".join(words), count=1).split() for words in (old, new)]
        return rests[0] == rests[1] or (
            _content(rests[0]) == _content(rests[1]) and _small(rests[0]) == _small(rests[1])
        )
    one, other = ({word[:4] for _, word in _content(words)} for words in (old, new))
    return one == other


def _small(words: Tokens) -> list[str]:
    return [ALIKE.get(word, word) for word in words if word in FRAME - LOOSE]
