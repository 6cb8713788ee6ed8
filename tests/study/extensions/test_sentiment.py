from collections import Counter

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from gazenlp import InputError
from gazenlp.corpora.sources import Found
from lib.data.sentiment import sentiment_rows
from lib.extensions.sentiment import text_counts

TEXTS = "Text_ID,Text,Default_Polarity\n1,It isn't good,-1\n2,Lovely day,1\n3,Unread,1\n"
LOOKS = """Participant_ID,Text_ID,Word_ID,Word,Fixation_Duration
P1,1,1,Aspect--It,500
P1,1,3,isnt ,100
P1,1,4,good,200
P2,1,4,good,100
P1,2,4,Lovely,300
P1,9,2,Lost,300
"""


def read(write, texts=TEXTS):
    found, left_out = Found([write("t.csv", texts), write("f.csv", LOOKS)], "", "utf-8"), Counter()
    return list(sentiment_rows(found, left_out)), left_out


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
    found, left_out = Found([real(f"sentiment/{n}.csv.gz") for n in names], "", "utf-8"), Counter()
    rows = list(sentiment_rows(found, left_out))
    assert len(rows) == 994 and sum(row["positive"] for row in rows) == 383
    assert left_out.total() < 0.1 * 161_003


def test_the_parts_of_the_auc_have_its_mean_and_its_variance():
    random, positive = np.random.default_rng(0), np.arange(150) < 50
    samples = (random.normal(size=(400, 150)) + positive).round(1)  # with ties
    parts = np.array([text_counts(positive, scores)["auc"] for scores in samples])
    assert parts[0].mean() == pytest.approx(roc_auc_score(positive, samples[0]), abs=1e-3)
    claimed = np.sqrt(parts.var(axis=1).mean() / 150)
    assert claimed == pytest.approx(parts.mean(axis=1).std(), rel=0.1)
