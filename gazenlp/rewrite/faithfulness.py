"""Whether a candidate may be offered as a paraphrase of its source.

A question's *frame* is its opening words, such as "How can I". A candidate may only replace the
frame with another that asks the same. It may bring in no synonym and no other word order, since the
models turn "early" into "late" as readily as "film" into "movie", and swap who does what.
"""

import re
from itertools import pairwise

from gazenlp.text.sentences import tokens_of

# The tokens of "can't" and "won't" are "ca n't" and "wo n't".
CONTRACTIONS = {"n't": "not", "ca": "can", "wo": "will", "'m": "am", "'re": "are", "'ve": "have"}
# After one of these, "'s" means "is", and not possession.
WORDS_BEFORE_IS = ("what", "who", "how", "where", "it", "that", "there")

_NO_AUXILIARY_NEXT = r"(?!(of|ones?|is|are|was|were|do|does|did|can|will|would|should) )"
_NO_STATE_VERB_NEXT = r"(?!look|feel|seem|sound|compare|have)"  # "How do I look?" asks no method
_NO_YOUR_LATER = r"(?!.*\b(your|one))"  # "How to improve your English" is not about me
_NO_PRONOUN_LATER = r"(?!.*\b(i|me|my|myself|your?|ones?)\b)"
_WAY_TO = r"what (is (the|a)( best| good)? way|are( some( of the)?| the)?( best| good)? ways) to"

# The forms of each frame, as a pattern, and the standard form that replaces them all.
FRAMES = [
    (rf"^which {_NO_AUXILIARY_NEXT}", "what "),
    (rf"^(how (do|can|should) i|what (should|can) i do to) {_NO_STATE_VERB_NEXT}", "HOW "),
    (rf"^(how to|{_WAY_TO}) {_NO_STATE_VERB_NEXT}{_NO_YOUR_LATER}", "HOW "),
    (rf"^how (does|can|should) one {_NO_STATE_VERB_NEXT}{_NO_PRONOUN_LATER}", "HOW "),
    (r"^(can i|is it possible for me to) ", "CAN I "),
    (r"^(can|could) you ", "CAN YOU "),
    (r"^what are (some of )?the ", "what are the "),
    (r"^(is|are) there any ", r"\1 there "),
    (r"^(what|how|where|when|who|why) exactly ", r"\1 "),
]


def is_faithful(source: str, candidate: str) -> bool:
    """Tell whether the candidate asks the same in other words, and keeps the capitals of names."""
    source_wording = wording(source)
    candidate_wording = wording(candidate)
    if source_wording == candidate_wording:
        return False
    if not _names(source) <= set(tokens_of(candidate.split())):
        return False
    return _with_standard_frame(source_wording) == _with_standard_frame(candidate_wording)


def wording(text: str) -> str:
    """Return the text in lower case, with its contractions in full and without `?!.,`."""
    tokens = [token for token in tokens_of(text.lower().split()) if token not in "?!.,"]
    words = []
    for previous, token in pairwise(["", *tokens]):
        if token == "'s" and previous in WORDS_BEFORE_IS:
            words.append("is")
        else:
            words.append(CONTRACTIONS.get(token, token))
    return " ".join(words)


def _names(text: str) -> set[str]:
    """Return the tokens that have a capital letter, apart from the first token and "I"."""
    later_tokens = tokens_of(text.split())[1:]
    return {token for token in later_tokens if token != token.lower() and token != "I"}


def _with_standard_frame(question: str) -> str:
    for forms, standard_form in FRAMES:
        question = re.sub(forms, standard_form, question)
    return question
