"""Questions about a word's place in spaCy's dependency parse, for the rules of `grammar.py`.

In the parse, each token depends on its `head` by a relation, `dep_`, such as "amod" for an
adjective on a noun. Its `tag_` is a Penn Treebank part of speech, such as "NNS" for a plural noun.
`spacy.explain("amod")` explains any of them. Tokens compare by position: `token < token.head`.
"""

from spacy.tokens import Doc, Span, Token

from gazenlp.rewrite.word_lists import BREAKS, INDEFINITE_ARTICLES, REPORTING_VERBS, STATE_VERBS

SUBJECTS = ("nsubj", "nsubjpass", "expl")
DETERMINERS = ("det", "poss")  # "the", "a", "her", "Ann's"
COMMON_NOUNS = ("NN", "NNS")
MODAL = "MD"  # "will", "may", "should"


def children(token: Token, *relations: str) -> list[Token]:
    """Return the words that depend on `token` by one of these relations."""
    return [child for child in token.children if child.dep_ in relations]


def is_root(token: Token) -> bool:
    """Tell whether all else in the sentence depends on this token, as it does on the main verb."""
    return token.head == token


def is_verb(token: Token) -> bool:
    """Tell whether a token acts as a verb, unlike "broken" in "a broken cup" or "including"."""
    return token.tag_.startswith("VB") and token.dep_ not in ("amod", "prep")


def is_noun(token: Token) -> bool:
    """Tell whether a token is a noun or a name, in the singular or the plural."""
    return token.tag_.startswith("NN")


def has_main_verb(doc: Doc) -> bool:
    """Tell whether the root of the sentence's parse is a verb."""
    return all(is_verb(token) for token in doc if is_root(token))


def phrase(token: Token) -> Span:
    """Return the token with all that depends on it, less any breaks at the two ends.

    The second of two joined phrases takes its conjunction along: "he came [and he saw]".
    """
    positions = [part.i for part in token.subtree if part not in BREAKS]
    if not positions:
        positions = [token.i]
    if token.dep_ == "conj":
        conjunctions = children(token.head, "cc")
        positions += [word.i for word in conjunctions if token.head < word < token]
    return token.doc[min(positions) : max(positions) + 1]


def first_word(token: Token) -> Token:
    """Return the first word of the token's phrase."""
    return phrase(token)[0]


def word_before(token: Token) -> Token:
    """Return the token that precedes this one. For the first token, return the last one."""
    return token.doc[token.i - 1]


def is_set_off(token: Token) -> bool:
    """Tell whether the token's phrase follows a break, and ends at a break or the full stop."""
    span = phrase(token)
    if span.start == 0 or word_before(span[0]) not in BREAKS:
        return False
    rest = token.doc[span.end :]
    ends_sentence = all(word.is_punct for word in rest)
    return ends_sentence or rest[0] in BREAKS


def is_event(token: Token) -> bool:
    """Tell whether the token's clause says what happened or will happen, and not how things are.

    "The dog barked" and "the dog will bark" are events. "Dogs bark" and "it was cold" are not.
    """
    verb = next(filter(is_verb, [token, *token.ancestors]), token)
    if verb in STATE_VERBS or verb.head.lower_ == "used":  # "he used to smoke"
        return False
    is_past_passive = any(word.tag_ == "VBD" for word in children(verb, "auxpass"))
    has_auxiliary = bool(children(verb, "aux"))
    return (
        verb.tag_ in ("VBD", "VBG") or is_past_passive or has_auxiliary or verb in REPORTING_VERBS
    )


def is_bare_plural(noun: Token) -> bool:
    """Tell whether a noun is a plural with no determiner and no number, as in "rural areas"."""
    return noun.tag_ == "NNS" and not children(noun, *DETERMINERS, "nummod")


def is_particular(noun: Token) -> bool:
    """Tell whether a noun stands for particular things, and not for a whole kind or group.

    It is false of "dogs barked", "the dogs" and "a dog will bark". It is true of names, of
    counted things, and of any word that is no noun.
    """
    if noun.tag_ not in COMMON_NOUNS or children(noun, "nummod"):
        return True
    verb = next(filter(is_verb, noun.ancestors), noun)
    auxiliaries = children(verb, "aux")
    has_modal = any(word.tag_ == MODAL for word in auxiliaries)
    is_subject = noun.dep_ in SUBJECTS
    if children(noun, *DETERMINERS):
        is_general_claim = is_subject and has_modal and noun.left_edge in INDEFINITE_ARTICLES
        return noun.tag_ == "NN" and not is_general_claim
    if is_subject and not auxiliaries:
        return False
    return is_event(noun) and not has_modal
