"""Which words need which, by spaCy's parse, after Clarke and Lapata (2008).

`GUARANTEES` keep a compression from saying what its source does not. `STYLE` keeps it a sentence.
Each rule takes a token and gives pairs (a, b): a may stay only if b does.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from gazenlp.corpora.vectors import spacy_model
from gazenlp.rewrite.kept_text import Sentence

Needs = Iterator[tuple[Any, Any]]


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


NEGATIONS = _words("not n't n’t never no neither nor hardly barely scarcely seldom rarely")
# Only under these does a clause claim the same without its verb. Not so under deny, doubt or hope.
REPORTING = _words(
    """say says said tell tells told announce announces announced confirm confirms confirmed report
    reports reported reveal reveals revealed show shows showed shown find finds found note notes
    noted add adds added state states stated admit admits admitted know knows knew learned learnt
    explain explains explained discovered"""
)
HEDGES = _words(
    """almost nearly only about around approximately roughly over under allegedly reportedly perhaps
    probably possibly maybe apparently supposedly too so as more most less least longer ago away
    back no not former ex fake false alleged suspected so-called potential possible future would-be
    few fewer little many much several such other same last next first second third half"""
)
CONDITIONS = _words("if unless until whether without except provided")
TIMES = _words(
    """monday tuesday wednesday thursday friday saturday sunday january february march april may
    june july august september october november december morning afternoon evening night day days
    week weeks weekend month months year years spring summer autumn winter"""
)
PLACING = _words("put puts place places placed lay laid set turn turns turned keep keeps kept")
SUBJECTS = _words("nsubj nsubjpass csubj csubjpass expl")
COMPLEMENTS = _words("dobj attr acomp oprd xcomp ccomp dative")
PARTS = _words("aux auxpass prt det predet preconj poss case compound nmod nummod quantmod mark")


def _is_verb(token: Any) -> bool:
    return bool(token.tag_.startswith("VB") or token.tag_ == "MD")


def _has(token: Any, relations: Iterable[str]) -> bool:
    return any(child.dep_ in relations for child in token.children)


def _negated(token: Any) -> bool:
    subjects = [child for child in token.children if child.dep_ in SUBJECTS]
    near = [*token.children, *(part for subject in subjects for part in subject.children)]
    return any(part.lower_ in NEGATIONS | {"nobody", "none", "nothing"} for part in near)


def _set_off(token: Any) -> bool:
    """Whether its phrase starts with or after a comma, a dash or a bracket."""
    first = token.left_edge.i
    return any(near.text in set(",;:(—–-") for near in token.doc[max(first - 1, 0) : first + 1])


def stands_alone(token: Any) -> bool:
    """The main verb, or that of a statement which the main verb only reports."""
    verb = token.head
    if verb == token or token.dep_ != "ccomp" or not _has(token, SUBJECTS):
        return bool(verb == token)
    hedged = any(
        c.tag_ == "MD" or c.lower_ in HEDGES - {"last"} or c.dep_ == "advcl" for c in verb.children
    )
    asks = token.left_edge.tag_.startswith("W") or token.left_edge.lower_ in CONDITIONS
    plain = verb.lower_ in REPORTING and not (hedged or asks or _negated(verb))
    return plain and stands_alone(verb) and token.doc[-1].text != "?"


def negation_and_subject(token: Any) -> Needs:
    if token.dep_ == "neg" or token.lower_ in NEGATIONS or token.dep_ in SUBJECTS:
        yield token.head, token
    if _is_verb(token) and not stands_alone(token):  # whose subject or negation it may share
        yield token, token.head


def embedded_clause(token: Any) -> Needs:
    if token.dep_ in ("ccomp", "xcomp", "pcomp", "acl") and not stands_alone(token):
        yield from ((part, token.head) for part in token.subtree)


def preposition(token: Any) -> Needs:
    if token.dep_ in ("pobj", "pcomp"):
        yield from [(token.head, token), (token, token.head)]


def head(token: Any) -> Needs:
    if not stands_alone(token):
        yield token, token.head
    elif token.head != token:  # "that" goes with the verb that reports
        yield from ((child, token.head) for child in token.children if child.dep_ == "mark")


def complements(token: Any) -> Needs:
    """And the small words without which a phrase is not whole."""
    if token.dep_ == "mark" and stands_alone(token.head):
        return
    if token.dep_ in COMPLEMENTS | PARTS or token.lower_ in ("of", "than"):
        yield token.head, token
    if token.tag_ in ("WDT", "WP", "WP$", "WRB"):  # as in: the house in which
        for above in token.ancestors:
            yield above, token
            if _is_verb(above):
                break


def oblique(token: Any) -> Needs:
    """A verb without an object keeps the phrase that follows it: rely on, is in, was stored at."""
    verb = token.head
    placing = verb.head if verb.dep_ == "dobj" else verb  # the parser may hang it on the object
    if placing.lower_ in PLACING and token.dep_ == "prep":  # these need it after an object too
        yield verb, token
    if token.dep_ not in ("prep", "advmod", "agent") or token.i != verb.i + 1:
        return
    bare = (_is_verb(verb) and not _has(verb, COMPLEMENTS)) or verb.tag_.startswith(("JJ", "RB"))
    when = any(child.lower_ in TIMES for child in token.children)
    if bare and not when:
        yield verb, token


def hedges(token: Any) -> Needs:
    """Words that take back part of what their head says."""
    modifies = token.dep_ in ("advmod", "amod", "npadvmod")
    graded = token.tag_ in ("JJS", "JJR", "RBS", "RBR")
    measures = token.head.dep_ == "npadvmod" or token.head.lower_ in HEDGES
    if modifies and (token.lower_ in HEDGES or graded or measures):
        yield token.head, token
    if token.lower_ in CONDITIONS:
        yield (token.head.head if token.dep_ == "mark" else token.head), token


def restrictions(token: Any) -> Needs:
    """To deny something of fewer words, or to claim it of a wider subject, is to claim more."""
    if _is_verb(token) and _negated(token):
        for child in token.rights:
            if not (_set_off(child) or child.dep_ in ("conj", "cc")):
                yield from ((token, part) for part in child.subtree)
    noun = token.head
    if token.dep_ in ("relcl", "acl") and not _set_off(token):
        named = noun.tag_.startswith("NNP") or any(c.lower_ in ("a", "an") for c in noun.children)
        if not named or token.dep_ == "acl":
            yield noun, token


def coordination(token: Any) -> Needs:
    if token.dep_ != "conj":
        return
    joining = [c for c in token.head.children if c.dep_ == "cc" and c.i < token.i][-1:]
    yield from (pair for word in joining for pair in [(token, word), (word, token)])
    if not (_is_verb(token) and joining and joining[0].lower_ in ("and", "but", "so")):
        yield token.head, token


def article(token: Any) -> Needs:
    """So that "an old mill" does not become "an mill"."""
    if token.lower_ in ("a", "an") and token.dep_ == "det":
        following = token.doc[token.i + 1 : token.head.i + 1]
        if len({word.lower_[0] in "aeiou" for word in following if word.is_alpha}) > 1:
            yield token, following[0]


GUARANTEES = [negation_and_subject, embedded_clause, preposition]
STYLE = [head, complements, oblique, hedges, restrictions, coordination, article]


class Grammar(NamedTuple):
    """Words are named by their places in the sentence."""

    guarantees: list[tuple[int, int]]
    style: list[tuple[int, int]]
    firm: list[int]  # the words before which a comma is needed


def parse(sentences: list[Sentence]) -> Iterator[Any]:
    parser = spacy_model(("tok2vec", "tagger", "parser"))
    documents = [parser.make_doc(sentence.text) for sentence in sentences]
    for token in (token for document in documents for token in document):
        token.is_sent_start = token.i == 0
    return iter(parser.pipe(documents, batch_size=64))


def grammar_of(sentence: Sentence, document: Any) -> Grammar:
    word = [int(sentence.owner[token.idx : token.idx + len(token)].max()) for token in document]

    def needs(rules: Iterable[Callable[[Any], Needs]]) -> list[tuple[int, int]]:
        pairs = {(word[a.i], word[b.i]) for rule in rules for t in document for a, b in rule(t)}
        return sorted((a, b) for a, b in pairs if a != b and min(a, b) >= 0)

    ahead = [t for t in document if t.dep_ in ("ccomp", "advcl") and t.i < t.head.i]
    following = ([w for w in word[t.right_edge.i + 1 :] if w >= 0] for t in ahead)
    return Grammar(needs(GUARANTEES), needs(STYLE), [words[0] for words in following if words])
