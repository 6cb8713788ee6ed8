"""Every word stays, unless natural logic (MacCartney and Manning 2009) says that it `may_go`."""

import re
from typing import Any


def _one_of(words: str) -> Any:
    """A test of a token, from a pattern in which a space stands for "or"."""
    pattern = re.compile("|".join(words.split()))
    return lambda token: bool(pattern.fullmatch(token.lower_))


INFLECTED = "(.?e[ds]?|.?ing|s)?"
SUBJECTS = ("nsubj", "nsubjpass", "expl")
_limits = _one_of(
    """not n['’]t no never none nobody nothing neither nor hardly barely scarcely seldom rarely only
    few fewer less without except.* condition if unless until whether too enough always exactly"""
)
_counts = _one_of("all every.* each any.* first second third same percent cent half majority")
_refuses = _one_of(
    f"""(refus declin deny deni reject fail lack avoid prevent ban forbid forbad prohibit stop oppos
    doubt forgot miss allow requir need cut end abolish suspend discontinu halt rul){INFLECTED}"""
)
_reports = _one_of(  # or aims at. A clause under any other word stays whole
    f"""(say said tell told announc confirm report reveal show find found add stat admit claim
    warn believ suggest declar argu think thought insist indicat explain accus charg agree plan set
    decid expect go manag begin began start continu try tri want seek aim alleg){INFLECTED}"""
)
_needs_place = _one_of(f"(put plac kept left nam look spent provid blam mistook){INFLECTED}")
_takes_back = _one_of(  # an adjective without which its noun says something else
    """former fake false counterfeit bogus mock artificial virtual imaginary fict.* myth.* dead long
    hypothetical potential possible probable .*likely apparent future would-be prospective previous
    past final top m..imum wrong right good bad high low hot other next last such own many much"""
)
_adds_nothing = _one_of("already again now really very just still (final recent quick slow)ly")
_is_time = _one_of(
    r"""\w+day tomorrow tonight morning afternoon evening night week weekend month year [ap].m. may
    (1[5-9]|20)\d\d march april june july (jan|feb|aug|sept|oct|nov|dec)(\.|.*(ary|ust|ber))"""
)
_is_fiction = _one_of("dream.* imagin.* film movie novel book story theory opinion view mind event")
_supposes = _one_of("according assuming supposing providing depending judging barring pending")
_links = _one_of("and but also however meanwhile moreover actually indeed oh")
_joins_facts = _one_of("although though despite amid because due and but yet")
_gives_occasion = _one_of("after before following during while when")
_gives_place = _one_of("in at on near outside inside across over along through.* with for from")
is_break = _one_of(r"[][,;:()—–] --")


def _children(token: Any, *relations: str) -> list[Any]:
    return [child for child in token.children if child.dep_ in relations]


def _is_verb(token: Any) -> bool:
    return bool(token.tag_.startswith("VB") and token.dep_ not in ("amod", "prep"))


def phrase(token: Any) -> Any:
    """The token with all that hangs on it and the "and" before it, less the breaks at its ends."""
    inside = [part.i for part in token.subtree if not is_break(part)] or [token.i]
    if token.dep_ == "conj":
        inside += [word.i for word in _children(token.head, "cc") if token.head < word < token]
    return token.doc[min(inside) : max(inside) + 1]


def _set_off(token: Any) -> bool:
    span, doc = phrase(token), token.doc
    closed = all(after.is_punct for after in doc[span.end :]) or is_break(doc[span.end])
    return bool(span.start and is_break(doc[span.start - 1]) and closed)


def _has_operator(token: Any, reach: int = 2) -> bool:
    """In its clause. One that counts, ranks or refuses has only a short `reach`."""
    modal = token.tag_ == "MD" and token.lower_ not in ("will", "'ll", "’ll")
    bound = "most" if token.head.like_num else "than"  # "more than ten" sets no upper one
    near = token.tag_ in ("JJS", "RBS") or _counts(token) or _refuses(token)
    if _limits(token) or modal or token.lower_ == bound or (near and reach > 0):
        return True
    own = [child for child in token.children if not (_is_verb(child) or _is_aside(child))]
    return any(_has_operator(child, reach - (child.dep_ != "dobj")) for child in own)


def _is_event(token: Any) -> bool:
    """Its clause tells what happened or will happen, and not how things generally are."""
    verb = next(filter(_is_verb, [token, *token.ancestors]), token)
    helped = _children(verb, "aux") or any(c.tag_ == "VBD" for c in _children(verb, "auxpass"))
    state = verb.lower_ in ("was", "were", "be", "been", "stayed") or verb.head.lower_ == "used"
    return not state and bool(verb.tag_ in ("VBD", "VBG") or helped or _reports(verb))


def _is_particular(noun: Any) -> bool:
    """False of a noun for a whole kind or group: "dogs barked", "the dogs", "a dog will bark"."""
    if noun.tag_ not in ("NN", "NNS") or _children(noun, "nummod"):
        return True
    helpers = [c.tag_ for c in _children(next(filter(_is_verb, noun.ancestors), noun), "aux")]
    if _children(noun, "det", "poss"):
        general = noun.dep_ in SUBJECTS and "MD" in helpers and noun.left_edge.lower_ in ("a", "an")
        return noun.tag_ == "NN" and not general
    return _is_event(noun) and "MD" not in helpers and (bool(helpers) or noun.dep_ not in SUBJECTS)


def _is_upward(token: Any, inside: bool = True) -> bool:
    """Whether the sentence stays true if a phrase `inside` this one is made more general."""
    head, relation = token.head, token.dep_
    if relation == "dep" or _supposes(token) or (inside and _has_operator(token)):
        return False  # `dep` is the parser's label for what it does not understand
    if head == token:  # a statement, and so no question, order or fragment
        asks = "?" in token.doc.text or token.doc[0].tag_ in ("VB", "VBP", "VBZ", "VBD", "MD")
        return _is_verb(token) and bool(_children(token, *SUBJECTS)) and not asks
    if relation in ("ccomp", "xcomp", "pcomp"):
        return _reports(head.head if relation == "pcomp" else head) and _is_upward(head)
    if relation in SUBJECTS:  # it stands outside its verb's negation; but a speaker stays whole
        acts = _is_event(head) and not _children(head, "ccomp")
        return (acts or token.tag_ == "NNP") and _is_upward(head, False)
    if relation in ("advcl", "relcl", "acl"):
        return may_go(token) and phrase(token)[0].lower_ not in ("because", "before", "when")
    return _is_upward(head)


def _is_aside(token: Any) -> bool:
    """It only links, or says more of a thing that is known without it, and so may go anywhere."""
    head, relation = token.head, token.dep_
    if relation in ("cc", "advmod", "intj"):
        return _links(token) and token < head and (token.i == 0 or relation == "advmod")
    if relation == "mark":
        return token.lower_ == "that" and _reports(token.doc[token.i - 1])
    describes = relation in ("relcl", "acl") or token.lower_ == "including"
    if relation == "appos":  # but not an item of a list, nor the Texas of "Paris, Texas"
        listed = head.dep_ in ("appos", "conj") or token.ent_type_ == "GPE"
        describes = "NNP" in (token.tag_, head.tag_) and not listed
    return describes and "NN" in head.tag_ and _set_off(token) and not _reports(phrase(token)[-1])


def _is_another_fact(token: Any) -> bool:
    """Both "A and B" and "A, although B" say A, whatever A is."""
    first, head = phrase(token)[0], token.head
    follows = first.i > head.i + 1 and token.n_rights > 0  # not "bought and sold", or "as he says"
    marks = [w.lower_ for w in _children(token, "mark") if first.dep_ == "mark"]  # not "as long as"
    trails = _set_off(token) and (first.tag_ == "VBG" or first.lower_ == "after")
    joined = _joins_facts(first) or (follows and (trails or marks == ["as"]))
    if token.dep_ == "conj":
        return joined and follows and _is_verb(token) and _is_verb(head) and head.dep_ != "conj"
    fact = _is_verb(token) if token.dep_ == "advcl" else token.dep_ == "prep" and first.text != "as"
    return joined and fact and _is_verb(head) and not (_supposes(first) or _has_operator(token, 0))


def _only_adds(token: Any) -> bool:
    """Whether its head is whole and true without it: a small gun is a gun, but a toy gun is not."""
    head, first, article = token.head, phrase(token)[0], token.head.left_edge.lower_
    occasion = _gives_occasion(first) and "MD" not in [c.tag_ for c in head.lefts]  # no condition
    match token.dep_:
        case "amod" | "compound" if head.tag_ == "NNS" or _children(head, "det", "poss"):
            later = [other.left_edge for other in head.lefts if other > token] + [head]
            sounds = {"an" if other.lower_[0] in "aeiou" else "a" for other in later}
            fits = article not in ("a", "an") or sounds == {article}  # not "an mill"
            plain = token.tag_ in ("JJ", "NNP") and (head.tag_ in ("NN", "NNS") or token.is_lower)
            listed = any(c < head for c in _children(head, "punct"))
            return plain and fits and not (_takes_back(token) or _is_time(head) or listed)
        case "advmod":
            return _adds_nothing(token) and len(phrase(token)) == 1 and not _takes_back(head)
        case "relcl" | "acl" if article in ("a", "an") or (_is_event(head) and not _is_time(head)):
            return first.tag_[:2] in ("WP", "WD", "VB") and head.left_edge.tag_ in ("DT", "CD")
        case "npadvmod" if _is_verb(head) and _is_event(head):
            return _is_time(token) and first.lower_ != "a" and not token.conjuncts
        case "advcl" if _is_event(head):
            purpose = first.tag_ == "TO" and not _is_verb(token.doc[first.i - 1])
            return occasion or purpose or (first.lower_ == "with" and _set_off(token))
        case "prep" if _is_event(head) and (nouns := _children(token, "pobj", "pcomp")):
            adjoins = "NN" not in head.tag_ and token.i - head.i == 1 + len(_children(head, "prt"))
            noun, verb = nouns[0], head.head if head.dep_ == "dobj" else head
            needed = adjoins or _needs_place(verb) or _is_fiction(noun) or token < head
            definite = noun.tag_[:3] in ("NNP", "PRP", "VBG") or _children(noun, "det", "poss")
            placed = _gives_place(token) and (_is_time(noun) or (definite and not needed))
            return bool(placed or (occasion and definite))
    return False


def may_go(token: Any) -> bool:
    if _is_aside(token):
        return True
    # The parser often hangs a phrase on the wrong word, so all that it could modify must agree.
    head, before = token.head, token.doc[phrase(token).start - 1]
    sure = token < head or _set_off(token)
    others = [] if sure else [word for word in [before, *before.ancestors] if word in head.subtree]
    if _is_another_fact(token):
        return _is_upward(head, False) and not any(_has_operator(word, 0) for word in others)
    placed = _gives_place(token) and not any(map(_is_time, token.children))
    doubted = (_has_operator(w) or (placed and not _is_particular(w)) for w in [token, *others])
    return _only_adds(token) and _is_particular(head) and _is_upward(head) and not any(doubted)


def title_of(name: Any) -> Any:
    """What stands before a name only to describe it, as "the young singer" does. It may go."""
    noun, before = name.root, name.doc[name.start - 1]
    noun = before if noun.dep_ == "appos" and noun.head == before else noun
    title = name.doc[noun.left_edge.i : name.start]
    tags = ("NN", "NNP") if name.label_ == "PERSON" and len(name) > 1 else ("NN",)  # not Mrs Obama
    titled = before.tag_ in tags and name.label_ in ("PERSON", "ORG")
    plain = not any(is_break(part) or part.lower_ in ("a", "an") for part in title)
    return title if titled and plain and noun.dep_ != "compound" else None
