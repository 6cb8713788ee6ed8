"""The sentiment corpus with its readers' gaze, and the counts behind the AUC."""

from collections import Counter

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from gazenlp import InputError
from gazenlp.corpora.sources import CorpusFiles
from lib.data.sentiment import sentiment_rows
from lib.extensions.sentiment import text_counts

TEXTS = "Text_ID,Text,Default_Polarity\n1,It isn't good,-1\n2,Lovely day,1\n3,Unread,1\n"
FIXATIONS = """Participant_ID,Text_ID,Word_ID,Word,Fixation_Duration
P1,1,1,Aspect--It,500
P1,1,3,isnt ,100
P1,1,4,good,200
P2,1,4,good,100
P1,2,4,Lovely,300
P1,9,2,Lost,300
"""


def read_files(paths):
    """Return the corpus's rows, and the counts of what was left out."""
    left_out = Counter()
    rows = list(sentiment_rows(CorpusFiles(paths, "", "utf-8"), left_out))
    return rows, left_out


def read(write, texts=TEXTS):
    return read_files([write("t.csv", texts), write("f.csv", FIXATIONS)])


def test_each_text_finds_its_own_offset_and_the_rest_is_counted(write):
    rows, left_out = read(write)
    assert rows == [
        {"positive": 0, "tokens": ["It", "is", "n't", "good"], "token_ms": [0, 20, 30, 150]},
        {"positive": 1, "tokens": ["Lovely", "day"], "token_ms": [300, 0]},
    ]
    assert list(left_out.values()) == [1, 1, 1]


def test_a_label_that_is_neither_is_refused(write):
    with pytest.raises(InputError, match=r"t\.csv, line 3: Default_Polarity is '0'"):
        read(write, TEXTS.replace("day,1", "day,0"))


def test_nearly_all_real_fixations_find_their_word(real):
    names = "text_and_annorations", "Fixation_sequence"
    rows, left_out = read_files([real(f"sentiment/{name}.csv.gz") for name in names])
    assert len(rows) == 994
    assert sum(row["positive"] for row in rows) == 383
    assert left_out.total() < 0.1 * 161_003


def test_the_texts_contributions_to_the_auc_have_its_mean_and_its_variance():
    random = np.random.default_rng(0)
    positive = np.arange(150) < 50
    test_sets = (random.normal(size=(400, 150)) + positive).round(1)  # rounded, so that some tie
    contributions = np.array([text_counts(positive, scores)["auc"] for scores in test_sets])

    aucs = contributions.mean(axis=1)
    assert aucs[0] == pytest.approx(roc_auc_score(positive, test_sets[0]), abs=1e-3)
    standard_error = np.sqrt(contributions.var(axis=1).mean() / 150)
    assert standard_error == pytest.approx(aucs.std(), rel=0.1)
