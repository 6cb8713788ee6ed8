"""How a corpus is divided into training, validation and test rows."""

from collections import Counter

import pytest

from gazenlp import InputError
from gazenlp.corpora.origins import Library
from lib.data.prepare import read_corpus
from lib.data.settings import Corpus

TABLE = "tokens,keep\n" + "".join(f"word {number},1 0\n" for number in range(20))


def split(write, table=TABLE, **ranges):
    """Return the numbers in each split's sentences, and what was left out."""
    folder = write("a.csv", table).parent
    corpus = Corpus(files=["a.csv"], **ranges)
    left_out = Counter()
    splits, _ = read_corpus("compression", "a", corpus, Library(folder, folder), left_out)
    numbers = {name: [int(row["tokens"][1]) for row in rows] for name, rows in splits.items()}
    return numbers, left_out


def test_the_default_split(write):
    splits, _ = split(write)
    assert splits["test"] == [4, 9, 14, 19]
    assert splits["validation"] == [3, 13]
    assert len(splits["train"]) == 14


def test_a_row_in_two_splits_leaves_training_and_is_counted(write):
    splits, left_out = split(write, TABLE + "WORD 4,1 1\n")
    assert 4 in splits["test"]
    assert 4 not in splits["train"]
    assert left_out.total() == 1


@pytest.mark.parametrize(("test", "cause"), [([5, 20], "overlap"), ([10, 30], "has 20 rows")])
def test_bad_ranges_are_refused(write, test, cause):
    with pytest.raises(InputError, match=cause):
        split(write, train=[0, 10], test=test)
