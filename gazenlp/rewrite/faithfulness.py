"""Whether a candidate may be offered as a paraphrase of its source.

Only the frame of a question may change, and only for one that is known to ask the same. No synonym
and no other order is let through: the models turn "early" into "late" as readily as "film" into
"movie", and swap who does what.
"""

import re
from itertools import pairwise

from gazenlp.text.sentences import tokens_of

IN_FULL = {"n't": "not", "ca": "can", "wo": "will", "'m": "am", "'re": "are", "'ve": "have"}
_WAY = (
    r"how to|what (is (the|a)( best| good)? way|are( some( of the)?| the)?( best| good)? ways) to"
)
_STATE = r"(?!look|feel|seem|sound|compare|have)"  # "How do I look?" asks for no method
SAME = [  # each frame, and what stands for all of its forms
    (r"^which (?!(of|ones?|is|are|was|were|do|does|did|can|will|would|should) )", "what "),
    (rf"^(how (do|can|should) i|what (should|can) i do to) {_STATE}", "HOW "),
    (rf"^({_WAY}) {_STATE}(?!.*\b(your|one))", "HOW "),  # with "your", it is not about me
    (rf"^how (does|can|should) one {_STATE}(?!.*\b(i|me|my|myself|your?|ones?)\b)", "HOW "),
    (r"^(can i|is it possible for me to) ", "CAN I "),
    (r"^(can|could) you ", "CAN YOU "),
    (r"^what are (some of )?the ", "what are the "),
    (r"^(is|are) there any ", r"\1 there "),
    (r"^(what|how|where|when|who|why) exactly ", r"\1 "),
]


def wording(text: str) -> str:
    """Without case, contractions and the marks that only part words."""
    words = [token for token in tokens_of(text.lower().split()) if token not in "?!.,"]
    asked = ("what", "who", "how", "where", "it", "that", "there")
    pairs = pairwise(["", *words])
    return " ".join("is" if w == "'s" and last in asked else IN_FULL.get(w, w) for last, w in pairs)


def is_faithful(source: str, candidate: str) -> bool:
    """It asks the same in other words, and its names have their capitals."""
    old, new = wording(source), wording(candidate)
    names = {token for token in tokens_of(source.split())[1:] if token != token.lower()} - {"I"}
    if old == new or not names <= set(tokens_of(candidate.split())):
        return False
    for frame, standard in SAME:
        old, new = re.sub(frame, standard, old), re.sub(frame, standard, new)
    return old == new
