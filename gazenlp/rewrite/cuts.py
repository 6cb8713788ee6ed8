"""From the rules of grammar to the runs of words that may go, and the commas that must stay."""

from typing import Any

from gazenlp.corpora.vectors import spacy_model
from gazenlp.rewrite.grammar import is_break, may_go, phrase, title_of
from gazenlp.rewrite.kept_text import Sentence

SET_OFF = "appos relcl acl advcl ccomp parataxis conj cc prep advmod npadvmod intj amod dep".split()


def allow_only_true_cuts(sentences: list[Sentence]) -> None:
    parser = spacy_model(("tok2vec", "tagger", "parser", "ner"))
    documents = [parser.make_doc(sentence.text) for sentence in sentences]
    for token in (token for document in documents for token in document):
        token.is_sent_start = token.i == 0
    for sentence, doc in zip(sentences, parser.pipe(documents, batch_size=64), strict=True):
        sentence.cuts = []
        if all(len(list(token.ancestors)) < 30 for token in doc):  # or else the parse is noise
            spans = filter(None, [*map(phrase, filter(may_go, doc)), *map(title_of, doc.ents)])
            sentence.cuts = [cut for s in spans if (cut := sentence.cut(s.start_char, s.end_char))]
            sentence.commas = [(sentence.owner[t.idx], c.idx) for t in doc for c in _commas_of(t)]


def _commas_of(token: Any) -> list[Any]:
    """The breaks that set its phrase off, and so stay as long as it does."""
    span, doc, head = phrase(token), token.doc, token.head
    if token.dep_ == "appos" and span.start == head.i + 1:  # a name, whose title may go
        return _commas_of(head)
    before = list(filter(is_break, doc[: span.start][-1:]))
    after = list(filter(is_break, doc[span.end :][:1]))
    owns = token.dep_ in SET_OFF and (token.dep_, head.dep_) != ("cc", "nsubj")
    return before + after if owns and (after if token < head else before) else []
