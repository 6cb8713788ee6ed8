"""From a user's tokens to the words that a reader would see."""

import pytest

from gazenlp.text.tokens import displayed


@pytest.mark.parametrize(
    ("tokens", "words"),
    [
        ("I did n't , and she 's ( maybe ) right ...", "I didn't, and she's (maybe) right..."),
        ("`` Pay $ 5 , '' he said -LRB- twice -RRB-", "“Pay $5,” he said (twice)"),
        ('" Go , " she said , " now . "', '"Go," she said, "now."'),
        ("the boys ' toys and the girls ' books", "the boys' toys and the girls' books"),
        ("seen as ' bad ' by some", "seen as 'bad' by some"),
        ("the boys ' toys are ' fine '", "the boys' toys are 'fine'"),
        ("a well - known fact .", "a well-known fact."),
        ("a fact - or not.", "a fact - or not."),
        (", so (", ", so ("),
    ],
)
def test_tokens_are_joined_as_a_reader_would_see_them(tokens, words):
    assert displayed(tokens.split())[0] == words.split()
