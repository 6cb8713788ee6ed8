"""The lists of English words that the rules of `grammar.py` rest on.

A rule asks whether a token is in a list, as in `token in NEGATIONS`. To teach the rules a word,
add it here.
"""

import re

from spacy.tokens import Token

# Verbs are listed as stems, such as "refus", and this pattern matches their endings: refus-e,
# refus-ing. It allows for a doubled last letter: stop-ped.
VERB_ENDING = "(.?e[ds]?|.?ing|s)?"


class WordList:
    """Lower-case words, given with white space between them. Each is a regular expression."""

    def __init__(self, words: str, ending: str = "") -> None:
        alternatives = "|".join(words.split())
        self._pattern = re.compile(f"({alternatives}){ending}")

    def __contains__(self, token: Token) -> bool:
        return self._pattern.fullmatch(token.lower_) is not None


# Operators: words under which a modifier cannot go. "No small car" does not imply "no car".

NEGATIONS = WordList(
    """not n't n’t no never none nobody nothing neither nor hardly barely scarcely seldom rarely
    few fewer less without except.*"""
)
CONDITIONS = WordList("condition if unless until whether")
LIMITS = WordList("only too enough always exactly")
QUANTIFIERS = WordList("all every.* each any.* first second third same percent cent half majority")
# Verbs that act like a negation: "he refused a small fee" does not imply "he refused a fee".
NEGATIVE_VERBS = WordList(
    """refus declin deny deni reject fail lack avoid prevent ban forbid forbad prohibit stop oppos
    doubt forgot miss allow requir need cut end abolish suspend discontinu halt rul""",
    VERB_ENDING,
)
# These words make a phrase the ground of a claim, not a fact: "according to a rumour".
SUPPOSITIONS = WordList("according assuming supposing providing depending judging barring pending")
# The one modal verb that is no operator: "she will buy a small car" implies "she will buy a car".
FORMS_OF_WILL = WordList("will 'll ’ll")

# Verbs

# Verbs of saying, thinking and intending. A clause under any other verb stays whole.
REPORTING_VERBS = WordList(
    """say said tell told announc confirm report reveal show find found add stat admit claim
    warn believ suggest declar argu think thought insist indicat explain accus charg agree plan set
    decid expect go manag begin began start continu try tri want seek aim alleg""",
    VERB_ENDING,
)
# Verbs that are incomplete without their prepositional phrase: "he put the keys on the table".
VERBS_WITH_PREPOSITION = WordList(
    "put plac kept left nam look spent provid blam mistook", VERB_ENDING
)
STATE_VERBS = WordList("was were be been stayed")

# Modifiers

# Without one of these its noun says something else: a fake gun is not a gun.
ESSENTIAL_ADJECTIVES = WordList(
    """former fake false counterfeit bogus mock artificial virtual imaginary fict.* myth.* dead long
    hypothetical potential possible probable .*likely apparent future would-be prospective previous
    past final top maximum minimum wrong right good bad high low hot other next last such own many
    much"""
)
OPTIONAL_ADVERBS = WordList(
    "already again now really very just still finally recently quickly slowly"
)

# Nouns

TIMES = WordList(
    r"""\w+day tomorrow tonight morning afternoon evening night week weekend month year
    a\.m\. p\.m\. (1[5-9]|20)\d\d jan\. feb\. aug\. sept\. oct\. nov\. dec\.
    january february march april may june july august september october november december"""
)
# What happens "in" one of these need not be true outside it.
FICTIONS = WordList("dream.* imagin.* film movie novel book story theory opinion view mind event")

# Conjunctions, prepositions and punctuation

LINKING_WORDS = WordList("and but also however meanwhile moreover actually indeed oh")
# Words that join two facts, each of which holds without the other.
FACT_CONJUNCTIONS = WordList("although though despite amid because due and but yet")
TIME_CONJUNCTIONS = WordList("after before following during while when")
# After these, no part of the clause may go: "he left because the big dog barked".
CLOSED_CLAUSE_CONJUNCTIONS = WordList("because before when")
PLACE_PREPOSITIONS = WordList(
    "in at on near outside inside across over along through.* with for from"
)
INDEFINITE_ARTICLES = WordList("a an")
# The punctuation that can set a phrase off from the rest of its sentence.
BREAKS = WordList(r", ; : \( \) \[ \] — – --")
