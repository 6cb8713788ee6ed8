"""From a sentence's parse to the runs of words that may go, and the commas that must stay."""

from spacy.tokens import Doc, Token

from gazenlp.corpora.vectors import spacy_model
from gazenlp.rewrite.grammar import deletable_phrases, is_reliable
from gazenlp.rewrite.kept_text import Sentence
from gazenlp.rewrite.syntax import children, first_word, is_noun, is_set_off, phrase, word_before
from gazenlp.rewrite.word_lists import BREAKS

# The relations of the phrases that commas can set off. A subject or an object is not among them.
RELATIONS_WITH_COMMAS = (
    "appos relcl acl advcl ccomp parataxis conj cc prep advmod npadvmod intj amod dep".split()
)


def allow_only_true_cuts(sentences: list[Sentence]) -> None:
    """Parse the sentences, and limit the `cuts` of each to those that the grammar allows."""
    parser = spacy_model(("tok2vec", "tagger", "parser", "ner"))
    docs = [parser.make_doc(sentence.text) for sentence in sentences]
    for doc in docs:
        for token in doc:
            token.is_sent_start = token.i == 0  # so that the parser does not split it again
    for sentence, doc in zip(sentences, parser.pipe(docs, batch_size=64), strict=True):
        _apply_grammar(sentence, doc)


def _apply_grammar(sentence: Sentence, doc: Doc) -> None:
    """Set the sentence's `cuts` and `commas` from its parse."""
    if not is_reliable(doc):
        sentence.cuts = []
        return
    cuts = [sentence.cut(span.start_char, span.end_char) for span in deletable_phrases(doc)]
    sentence.cuts = [cut for cut in cuts if cut]
    sentence.commas = [
        (sentence.core_word[token.idx], comma.idx) for token in doc for comma in _commas_of(token)
    ]


def _commas_of(token: Token) -> list[Token]:
    """Return the breaks that set the token's phrase off, which stay as long as it does."""
    span = phrase(token)
    head = token.head
    is_name_after_title = token.dep_ == "appos" and span.start == head.i + 1
    if is_name_after_title:  # the title may go, so the name needs the title's commas
        return _commas_of(head)
    joins_subjects = token.dep_ == "cc" and head.dep_ == "nsubj"
    if token.dep_ not in RELATIONS_WITH_COMMAS or joins_subjects:
        return []
    previous_token = token.doc[: span.start][-1:]  # each is empty at that end of the sentence
    next_token = token.doc[span.end :][:1]
    before = [word for word in previous_token if word in BREAKS]
    after = [word for word in next_token if word in BREAKS]
    if token < head:  # a phrase before its head is set off only if a break follows it
        return before + after if after else []
    if not before:
        return []
    is_another_aside = is_noun(head) and bool(after)  # "Ann, 45, of Leeds, won"
    if _closes_aside(before[0]) and _needs_no_comma(token) and not is_another_aside:
        return []  # the comma belongs to the aside, and goes with its partner
    return before + after


def _closes_aside(comma: Token) -> bool:
    """Tell whether a break is the second of a pair, as in "They named Ann, 45, as chair"."""
    previous = word_before(comma)
    for word in [previous, *previous.ancestors]:
        describes_noun = word.dep_ in ("appos", "relcl", "acl") or word.lower_ == "including"
        if describes_noun and phrase(word).end == comma.i and is_set_off(word):
            return True
    return False


def _needs_no_comma(token: Token) -> bool:
    """Tell whether a phrase can follow a word directly: "as chair", "to win", "won the race"."""
    first = first_word(token)
    if token.dep_ == "prep":
        return first.tag_ == "IN"  # and not "according to" or "including"
    coordination = [token, *token.conjuncts]
    if token.dep_ == "conj" and any(children(word, "cc") for word in coordination):
        return False  # "she came, saw and won"
    return first.tag_ in ("TO", "VBD", "VBN", "VBP", "VBZ")
