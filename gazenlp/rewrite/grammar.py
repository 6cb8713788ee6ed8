"""The rules that say which phrases may be deleted from a sentence without making it false.

They follow natural logic (MacCartney and Manning 2009). Deleting a modifier makes a phrase more
general, and that keeps the sentence true only in an *upward* context: whoever bought a small car
bought a car. An *operator*, such as a negation, ends such a context: whoever has no small car may
still have a car.

Every word stays unless a rule lets it go. Start with `deletable_phrases` and `may_go`. A rule
takes the head word of a phrase, and its example shows that phrase in square brackets.
"""

from spacy.tokens import Doc, Span, Token

from gazenlp.rewrite import word_lists as lists
from gazenlp.rewrite.syntax import (
    COMMON_NOUNS,
    DETERMINERS,
    MODAL,
    SUBJECTS,
    children,
    first_word,
    has_main_verb,
    is_bare_plural,
    is_event,
    is_noun,
    is_particular,
    is_root,
    is_set_off,
    is_verb,
    phrase,
    word_before,
)

MAX_DEPTH = 30  # a parse tree that is this deep is noise
SHORT_REACH = 2  # how many levels of the tree a quantifier, superlative or negative verb reaches


def deletable_phrases(doc: Doc) -> list[Span]:
    """Return the phrases that may go from a parsed sentence. One may lie inside another."""
    phrases = [phrase(token) for token in doc if may_go(token)]
    titles = [_title_before(name) for name in doc.ents]
    return phrases + [title for title in titles if title]


def is_reliable(doc: Doc) -> bool:
    """Tell whether the rules can be applied to this parse. If not, the sentence stays whole.

    A parse without a main verb is that of a fragment, or is wrong. In "The minister, who is ill,
    announced that she would go", the parser may take all that follows "minister" for two asides.
    """
    if any(len(list(token.ancestors)) >= MAX_DEPTH for token in doc):
        return False
    return has_main_verb(doc) and not any(_is_verb_taken_for_aside(token) for token in doc)


def _is_verb_taken_for_aside(token: Token) -> bool:
    """Match a supposed participle that must be its clause's own verb: "Ann, 45, [said that…]"."""
    if token.dep_ != "acl" or not is_set_off(token):
        return False
    has_object = bool(children(token, "dobj", "ccomp"))  # which a passive participle cannot have
    return token.tag_ == "VBD" or (token.tag_ == "VBN" and has_object)


def may_go(token: Token) -> bool:
    """Tell whether the sentence stays true and grammatical without the phrase of this token."""
    if _is_aside(token):
        return True
    if _is_second_fact(token):
        return _second_fact_may_go(token)
    return _is_optional_modifier(token) and _modifier_may_go(token)


# Asides may go in any context.


def _is_aside(token: Token) -> bool:
    """Tell whether a phrase only links, or says more about a thing that is known without it."""
    match token.dep_:
        case "cc" | "advmod" | "intj":
            return _is_linking_word(token)
        case "mark":
            return _is_optional_that(token)
        case "appos":
            return _is_apposition(token)
        case "relcl" | "acl":
            return _is_set_off_description(token)
    return token.lower_ == "including" and _is_set_off_description(token)


def _is_linking_word(token: Token) -> bool:
    """Match a word that only links to an earlier sentence: "[But] he [also] came"."""
    if token not in lists.LINKING_WORDS or token >= token.head:
        return False
    return token.i == 0 or token.dep_ == "advmod"


def _is_optional_that(token: Token) -> bool:
    """Match the "that" right after a reporting verb: "She said [that] he came"."""
    return token.lower_ == "that" and word_before(token) in lists.REPORTING_VERBS


def _is_apposition(token: Token) -> bool:
    """Match a second description beside a name: "Ann Lee, [the mayor], came"."""
    has_name = "NNP" in (token.tag_, token.head.tag_)
    is_list_item = token.head.dep_ in ("appos", "conj")
    is_place = token.ent_type_ == "GPE"  # the Texas of "Paris, Texas"
    return has_name and not is_list_item and not is_place and _is_set_off_description(token)


def _is_set_off_description(token: Token) -> bool:
    """Match a remark on a noun between commas: "The minister, [who is 54], did not come"."""
    if not is_noun(token.head) or not is_set_off(token):
        return False
    names_a_source = phrase(token)[-1] in lists.REPORTING_VERBS  # "the man, police said, ran"
    return not names_a_source


# A second fact may go from a statement: both "A and B" and "A, although B" say A.


def _is_second_fact(token: Token) -> bool:
    """Tell whether a phrase adds a fact of its own to the clause that it depends on."""
    if token.dep_ not in ("conj", "advcl", "prep"):
        return False
    if not is_verb(token.head) or not _is_introduced_as_fact(token):
        return False
    if token.dep_ == "conj":
        return _is_coordinated_clause(token)
    return _is_subordinate_fact(token)


def _is_introduced_as_fact(token: Token) -> bool:
    """Match "[although it rained]", and after a verb also "[as it rained]" or ", [leaving us]"."""
    first = first_word(token)
    if first in lists.FACT_CONJUNCTIONS:
        return True
    if not _stands_alone_after_head(token):
        return False
    if is_set_off(token) and (first.tag_ == "VBG" or first.lower_ == "after"):
        return True
    markers = [word.lower_ for word in children(token, "mark")]
    return first.dep_ == "mark" and markers == ["as"]  # and not "as long as" or "as though"


def _stands_alone_after_head(token: Token) -> bool:
    """Tell whether a clause follows its head, and both have words of their own after the verb.

    That rules out "bought and sold a car", whose verbs share an object, and "as he says".
    """
    return first_word(token).i > token.head.i + 1 and token.n_rights > 0


def _is_coordinated_clause(token: Token) -> bool:
    """Match the second of two clauses, but no later one: "He ran home [and took a bath]"."""
    return is_verb(token) and _stands_alone_after_head(token) and token.head.dep_ != "conj"


def _is_subordinate_fact(token: Token) -> bool:
    """Match a reason or a contrast: "He lost [because he fell]", "He won [despite the rain]"."""
    first = first_word(token)
    if token.dep_ == "advcl" and not is_verb(token):
        return False
    if token.dep_ == "prep" and first.text == "as":
        return False
    return first not in lists.SUPPOSITIONS and not _has_operator(token, reach=0)


def _second_fact_may_go(token: Token) -> bool:
    """Tell whether the first fact is asserted, so that it holds without this one."""
    if any(_has_operator(word, reach=0) for word in _possible_heads(token)):
        return False
    return _is_asserted(token.head)


# A modifier may go from a particular thing or event, in an upward context.


def _is_optional_modifier(token: Token) -> bool:
    """Tell whether the head is complete without this phrase, and still means what it meant."""
    match token.dep_:
        case "amod" | "compound":
            return _is_optional_adjective(token)
        case "advmod":
            return _is_optional_adverb(token)
        case "relcl" | "acl":
            return _is_optional_relative_clause(token)
        case "npadvmod":
            return _is_time_of_event(token)
        case "advcl":
            return _is_circumstance_clause(token)
        case "prep":
            return _is_optional_prepositional_phrase(token)
    return False


def _is_optional_adjective(token: Token) -> bool:
    """Match an adjective or a name before a noun: "a [small] gun", but not "a toy gun"."""
    noun = token.head
    if noun.tag_ != "NNS" and not children(noun, *DETERMINERS):
        return False
    if token.tag_ not in ("JJ", "NNP") or token in lists.ESSENTIAL_ADJECTIVES:
        return False
    is_part_of_name = noun.tag_ not in COMMON_NOUNS and not token.is_lower  # "the White House"
    is_in_a_list = any(comma < noun for comma in children(noun, "punct"))  # "a big, red car"
    if is_part_of_name or is_in_a_list or noun in lists.TIMES:
        return False
    return _article_still_fits(token)


def _article_still_fits(adjective: Token) -> bool:
    """Tell whether "a" or "an" suits every word that could come next. "An old mill" fails."""
    noun = adjective.head
    article = noun.left_edge
    if article not in lists.INDEFINITE_ARTICLES:
        return True
    later_words = [modifier.left_edge for modifier in noun.lefts if modifier > adjective]
    articles = {"an" if word.lower_[0] in "aeiou" else "a" for word in [*later_words, noun]}
    return articles == {article.lower_}


def _is_optional_adverb(token: Token) -> bool:
    """Match one of a few adverbs, if it stands alone: "He has [already] left"."""
    stands_alone = len(phrase(token)) == 1
    is_harmless = token in lists.OPTIONAL_ADVERBS and token.head not in lists.ESSENTIAL_ADJECTIVES
    return stands_alone and is_harmless


def _is_optional_relative_clause(token: Token) -> bool:
    """Match a clause that describes a noun: "She met a man [who sells boats]"."""
    noun = token.head
    is_indefinite = noun.left_edge in lists.INDEFINITE_ARTICLES
    is_in_event = is_event(noun) and noun not in lists.TIMES
    has_article_or_number = noun.left_edge.tag_ in ("DT", "CD")
    first_tag = first_word(token).tag_
    starts_with_pronoun_or_verb = first_tag.startswith(("WP", "WD", "VB"))  # who, which, selling
    return (is_indefinite or is_in_event) and has_article_or_number and starts_with_pronoun_or_verb


def _is_time_of_event(token: Token) -> bool:
    """Match a time without a preposition: "He left [last week]", but not "he ate twice a week"."""
    if not is_verb(token.head) or not is_event(token.head):
        return False
    return token in lists.TIMES and first_word(token).lower_ != "a" and not token.conjuncts


def _is_circumstance_clause(token: Token) -> bool:
    """Match an occasion, a purpose or a "with" clause: "She left [to catch a train]"."""
    if not is_event(token.head):
        return False
    first = first_word(token)
    is_purpose = first.tag_ == "TO" and not is_verb(word_before(first))  # not "came to believe"
    is_with_clause = first.lower_ == "with" and is_set_off(token)
    return _is_occasion(token) or is_purpose or is_with_clause


def _is_occasion(token: Token) -> bool:
    """Match "He left [when it rained]". After a modal verb, such a phrase is a condition."""
    has_modal = any(word.tag_ == MODAL for word in token.head.lefts)
    return first_word(token) in lists.TIME_CONJUNCTIONS and not has_modal


def _is_optional_prepositional_phrase(token: Token) -> bool:
    """Match the time, place or occasion of an event: "We met Ann [in Leeds] [on Monday]"."""
    objects = children(token, "pobj", "pcomp")
    if not objects or not is_event(token.head):
        return False
    noun = objects[0]
    is_specific = noun.tag_.startswith(("NNP", "PRP", "VBG")) or bool(children(noun, *DETERMINERS))
    if _is_occasion(token):
        return is_specific
    if token not in lists.PLACE_PREPOSITIONS:
        return False
    return noun in lists.TIMES or (is_specific and not _is_essential_place(token, noun))


def _is_essential_place(preposition: Token, noun: Token) -> bool:
    """Match a place that the claim needs: "He put it on the table", "In his dream he flew"."""
    head = preposition.head
    verb = head.head if head.dep_ == "dobj" else head
    after_particles = head.i + 1 + len(children(head, "prt"))
    follows_verb = not is_noun(head) and preposition.i == after_particles  # "relied on Ann"
    is_fronted = preposition < head
    return (
        follows_verb or is_fronted or verb in lists.VERBS_WITH_PREPOSITION or noun in lists.FICTIONS
    )


def _modifier_may_go(token: Token) -> bool:
    """Tell whether an optional modifier stands where its head may be made more general."""
    head = token.head
    if is_bare_plural(head):  # "with trembling hands" must not become "with hands"
        return False
    if not is_particular(head) or not _is_upward(head):
        return False
    possible_heads = _possible_heads(token)
    if any(_has_operator(word) for word in [token, *possible_heads]):
        return False
    is_time = any(word in lists.TIMES for word in token.children)
    if token in lists.PLACE_PREPOSITIONS and not is_time:
        return not any(_needs_its_place(word) for word in [token, *possible_heads])
    return True


def _needs_its_place(noun: Token) -> bool:
    """Match a noun that a following place may define: "the stores in Ohio", "areas in Ohio"."""
    has_no_other_modifier = is_bare_plural(noun) and noun.n_lefts == 0
    return has_no_other_modifier or not is_particular(noun)


def _possible_heads(token: Token) -> list[Token]:
    """Return the words that a phrase could modify, where that is in doubt.

    The parser often attaches a phrase to the wrong one of the words before it, so each of them
    must allow the deletion. There is no doubt if the phrase precedes its head or is set off.
    """
    if token < token.head or is_set_off(token):
        return []
    previous = word_before(first_word(token))
    under_head = set(token.head.subtree)
    return [word for word in [previous, *previous.ancestors] if word in under_head]


# Contexts: where a phrase may be made more general.


def _is_upward(token: Token) -> bool:
    """Tell whether the sentence stays true if a part of this phrase is made more general."""
    return not _has_operator(token) and _is_asserted(token)


def _is_asserted(token: Token) -> bool:
    """Tell whether the phrase as a whole stands in an upward context, whatever is inside it."""
    head = token.head
    if token.dep_ == "dep":  # the parser's label for what it does not understand
        return False
    if token in lists.SUPPOSITIONS:
        return False
    if is_root(token):
        return _is_statement(token)
    match token.dep_:
        case "ccomp" | "xcomp":  # "She said [that he left]"
            return head in lists.REPORTING_VERBS and _is_upward(head)
        case "pcomp":  # "She accused him of [taking it]"
            return head.head in lists.REPORTING_VERBS and _is_upward(head)
        case "advcl" | "relcl" | "acl":  # a clause that may go whole may also lose a part
            return may_go(token) and first_word(token) not in lists.CLOSED_CLAUSE_CONJUNCTIONS
    if token.dep_ in SUBJECTS:
        return _is_asserted_subject(token)
    return _is_upward(head)


def _is_statement(root: Token) -> bool:
    """Tell whether the sentence is a statement, and not a question, an order or a fragment."""
    starts_with_verb = root.doc[0].tag_ in ("VB", "VBP", "VBZ", "VBD", MODAL)
    if starts_with_verb or "?" in root.doc.text:
        return False
    return is_verb(root) and bool(children(root, *SUBJECTS))


def _is_asserted_subject(subject: Token) -> bool:
    """Match a name or the subject of an event, even a negated one: "[A young man] did not pay".

    Someone whose words are reported keeps their description, since it tells how to take them.
    """
    verb = subject.head
    is_speaker = bool(children(verb, "ccomp"))
    is_actor = is_event(verb) and not is_speaker
    return (is_actor or subject.tag_ == "NNP") and _is_asserted(verb)


def _has_operator(token: Token, reach: int = SHORT_REACH) -> bool:
    """Tell whether an operator stands in the token's phrase, outside its clauses and asides.

    A short-range operator counts only within `reach` levels of the tree, so with a reach of 0 none
    counts. The step from a verb down to its object is not a level.
    """
    if _is_operator(token) or (reach > 0 and _is_short_range_operator(token)):
        return True
    for child in token.children:
        if is_verb(child) or _is_aside(child):
            continue
        remaining_reach = reach if child.dep_ == "dobj" else reach - 1
        if _has_operator(child, remaining_reach):
            return True
    return False


def _is_operator(token: Token) -> bool:
    """Match a negation, a condition, a limit, a comparison or a modal verb: "He [may] come"."""
    if token in lists.NEGATIONS or token in lists.CONDITIONS or token in lists.LIMITS:
        return True
    if token.tag_ == MODAL and token not in lists.FORMS_OF_WILL:
        return True
    if token.head.like_num:  # "at most ten" sets an upper bound, but "more than ten" does not
        return token.lower_ == "most"
    return token.lower_ == "than"


def _is_short_range_operator(token: Token) -> bool:
    """Match a quantifier, a superlative or a negative verb: "[every] child", "the [oldest] man"."""
    is_superlative = token.tag_ in ("JJS", "RBS")
    return is_superlative or token in lists.QUANTIFIERS or token in lists.NEGATIVE_VERBS


# A title may go from before a name, in any context.


def _title_before(name: Span) -> Span | None:
    """Return the words that only describe a person or an organisation: "[The singer] Ann Lee"."""
    if name.label_ not in ("PERSON", "ORG"):
        return None
    previous = word_before(name[0])
    is_full_name = name.label_ == "PERSON" and len(name) > 1
    title_tags = ("NN", "NNP") if is_full_name else ("NN",)  # "Mrs Obama" is not "Obama"
    if previous.tag_ not in title_tags:
        return None

    noun = name.root
    if noun.dep_ == "appos" and noun.head == previous:  # the parse makes the title the head
        noun = previous
    if noun.dep_ == "compound":
        return None
    title = name.doc[noun.left_edge.i : name.start]
    if any(word in lists.BREAKS or word in lists.INDEFINITE_ARTICLES for word in title):
        return None
    return title
