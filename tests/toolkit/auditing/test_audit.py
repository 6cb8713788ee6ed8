"""The audit and `compare`, on made-up tasks whose answers are known, with a tiny random encoder."""

import io
import subprocess
import sys
from collections import Counter
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score
from toy_tasks import coin_tosses, long_words
from toys import toy_backbone

import gazenlp
from gazenlp import InputError
from gazenlp.auditing import api, bench, heads
from gazenlp.auditing.examples import read_examples, split_examples
from gazenlp.auditing.report import PAIRS, Audit
from gazenlp.auditing.signals import WAYS, KnownSentence, Signal
from gazenlp.cli import main
from gazenlp.tables.columns import Layout
from lib.data.audit_tasks import task_rows

Design = partial(bench.Design, steps=30)
TAGGED = [
    {"tokens": ["I", "do", "n't"], "labels": ["PRON", "AUX", "PART"]},
    {"tokens": ["#", "#go"], "labels": ["SYM", "_"]},
]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return toy_backbone(tmp_path_factory.mktemp("encoder"), "compression")


@pytest.fixture(autouse=True)
def briefly(monkeypatch):
    monkeypatch.setattr(api, "Design", Design)
    monkeypatch.setattr(bench, "RATES", [0.015])
    monkeypatch.setattr(bench, "DECAYS", [2])


def rows_of(frame):
    return read_examples(frame, Layout())


def test_gaze_helps_where_the_task_is_word_length_and_adds_nothing_to_length(encoder):
    found = gazenlp.audit(long_words(), way="feature", encoder=encoder, seeds=4)
    verdicts = found.table.set_index(["condition", "against"])["verdict"]
    assert verdicts["gaze", "none"] == verdicts["gaze", "shuffled"] == "helps"
    assert verdicts["lexical_gaze", "lexical"] == "negligible"
    assert "Does gaze help? By `feature`, yes." in str(found)
    assert "beyond length and frequency? By `feature`, no." in str(found)


@pytest.mark.parametrize("task", [long_words, coin_tosses])
@pytest.mark.parametrize("way", WAYS)
def test_the_oracle_gets_through_each_way_and_nothing_else_sees_a_test_label(encoder, task, way):
    splits = split_examples(rows_of(task()), rows_of(task(250))[150:], Counter())
    design = Design(encoder=str(encoder), seeds=1, train_size=100)
    own = bench.Bench(splits, design)
    if task is coin_tosses:  # the toy encoder cannot tell long words from short ones, but must
        for sentence in own.sentences.values():
            sentence.states[:, 0] = 3 * sentence.lexical[:, 0]
    table, _ = own.run(way)
    right = table.eq(table["label"], axis=0).mean()
    assert right["oracle-0"] > 0.8 and right["none-0"] < 0.7
    if task is coin_tosses:
        assert right.drop(["label", "oracle-0"]).max() < 0.7


def test_the_test_labels_change_no_setting_and_no_prediction_but_the_oracles(encoder):
    splits = split_examples(rows_of(coin_tosses()), None, Counter())
    flipped = [row | {"label": str(1 - int(row["label"]))} for row in splits["test"]]
    design = Design(encoder=str(encoder), seeds=1, train_size=50)
    (one, settings), (other, again) = (
        bench.Bench(own, design).run("feature") for own in (splits, splits | {"test": flipped})
    )
    assert settings == again and list(one.columns[(one != other).any()]) == ["label", "oracle-0"]


@pytest.mark.parametrize("way", WAYS)
def test_a_sentence_gets_the_same_logits_alone_and_beside_a_longer_one(way):
    random = np.random.default_rng(0)
    states = [random.normal(size=(size, 8)).astype(np.float32) for size in (3, 9)]
    sentences = [KnownSentence(np.array(0), own, None, None, None) for own in states]
    signals = [Signal(path=np.array([0, 2, 0])), Signal()]
    head = heads.Head(way, 8 + heads.FEATURES, 2)
    alone, both = (head.logits(heads.batches(sentences[:n], signals[:n], "cpu")) for n in (1, 2))
    assert alone[0] == pytest.approx(both[0], abs=1e-5)


def test_a_text_longer_than_the_encoders_window_has_a_state_for_each_token(encoder):
    states = bench.encoded([["the", "cat"] * 400], str(encoder), "cpu")
    assert states.shape == (800, 16) and not np.allclose(states[-1], states[-2])


def test_the_command_writes_its_table_and_its_figure(encoder, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    coin_tosses(80).rename(columns={"text": "review"}).to_csv("mine.csv", index=False)
    command = f"audit mine.csv --column text=review --seeds 2 --way feature --encoder {encoder}"
    assert main([*command.split(), "--csv"]) == 0 and not list(tmp_path.glob("*.png"))
    table = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert ",".join(table.columns) == "way,condition,against,difference,low,high,verdict"
    assert list(zip(table["condition"], table["against"], strict=True)) == PAIRS
    assert main(command.split()) == 0 and (tmp_path / "mine-audit.png").stat().st_size > 5000
    assert "2 seeds trained on 52 of 52 sentences" in capsys.readouterr().out


def test_without_a_gain_of_the_oracle_the_report_says_that_it_could_not_have_seen_one():
    same = results(
        np.ones((6, 3, 40)), ["none", "gaze", "shuffled", "lexical", "lexical_gaze", "oracle"]
    )
    table = gazenlp.compare(same, PAIRS).assign(way="order")
    assert set(table["verdict"]) == {"negligible"}
    assert "could not have seen one" in str(Audit(table)) and ", no." not in str(Audit(table))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "Tokens,Labels\nI do n't,PRON AUX PART\n# #go,SYM _\n"),
        ("a.conll", "# id 1\nI\tPRON\ndo\tAUX\nn't\tPART\n\t\n#\tSYM\n#go\t_\n"),
        ("a.txt", "-DOCSTART- -X- O\n\nI x PRON\ndo x AUX\nn't x PART\n\n# x SYM\n#go x _\n"),
        (
            "a.conllu",
            "# text = I don't\n1|I|i|PRON~2-3|don't|_|_~2|do|do|AUX~3|n't|not|PART~3.1|go|go|X~\n"
            "1|#|#|SYM~2|#go|go|_~".replace("~", "|_" * 6 + "\n").replace("|", "\t"),
        ),
    ],
)
def test_each_form_gives_the_same_sentences(write, name, content):
    assert read_examples(write(name, content), Layout()) == rows_of(pd.DataFrame(TAGGED)) == TAGGED


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "tokens,labels\na b,X Y\na b,X\n", "a.csv, line 3: 2 tokens have 1 labels"),
        ("a.csv", "text,label\ngood,pos\nfine,\n", "a.csv, line 3: label is ''"),
        ("a.csv", "text,label\ngood,pos\nfine,Pos\n", "line 3.*spells it otherwise"),
        ("a.csv", "review,label\ngood,pos\n", "needs the columns text and label"),
        ("a.conll", "a\tX\nb\n", "a.conll, line 2: CoNLL has a token and its label"),
        ("a.txt", "text,label\ngood,pos\n", "line 1.*a table's name ends in .csv"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(write, name, content, message):
    with pytest.raises(InputError, match=message):
        read_examples(write(name, content), Layout())


@pytest.mark.parametrize(
    ("train", "options", "message"),
    [
        (coin_tosses(30), {}, "too few distinct sentences"),
        (coin_tosses().assign(label="same"), {}, "2 to 128 different labels, not 1"),
        (coin_tosses(), {"test": long_words()[140:]}, "must both label texts"),
        (coin_tosses(), {"test": coin_tosses(20).assign(label="yes")}, "lacks the test's labels"),
        (coin_tosses(), {"way": "magic"}, "way must be among"),
        (coin_tosses(), {"seeds": 0}, "seeds: .*greater than 0"),
    ],
)
def test_a_task_that_cannot_be_audited_is_refused_before_any_work(train, options, message):
    with pytest.raises(InputError, match=message):
        gazenlp.audit(train, encoder="never loaded", **options)


def test_no_sentence_is_in_two_splits_and_a_sorted_file_is_held_out_at_random():
    rows, left_out = rows_of(pd.concat([coin_tosses()] * 2).sort_values("label")), Counter()
    splits = split_examples(rows, None, left_out)
    texts = [{tuple(row["tokens"]) for row in own} for own in splits.values()]
    assert sum(map(len, texts)) == len(set().union(*texts)) == 150
    assert sum(map(len, splits.values())) + left_out.total() == 300
    assert {row["label"] for row in splits["test"]} == {"0", "1"}


def test_a_hard_word_is_found_by_its_place_and_a_phrase_is_not_scored(write):
    judged = [(0, "Rain", 0), (6, "heavy rain", 1), (12, "rain", 1)]
    lines = [
        f"id\tRain, heavy rain.\t{at}\t0\t{w}\t1\t1\t0\t0\t{hard}\t0" for at, w, hard in judged
    ]
    (row,) = task_rows(write("a.tsv", "\n".join(lines)), "cwi")
    assert row["labels"] == ["0", "_", "_", "1", "_"]


def results(scores, conditions=None):
    """From an array (condition, seed, example)."""
    levels = [conditions or range(len(scores)), *map(range, scores.shape[1:])]
    table = pd.MultiIndex.from_product(levels).to_frame(False, ["condition", "seed", "example"])
    return table.assign(score=scores.ravel())


def test_compare_gives_scikit_learns_macro_f1_in_any_order_of_rows():
    random, table = np.random.default_rng(0), results(np.zeros((2, 2, 90)), ["a", "b"])
    table["label"] = np.tile(random.choice(list("xyz"), 90), 4)
    table["prediction"], table["example"] = random.choice(list("wxyz"), 360), table["example"] // 3
    (row,) = gazenlp.compare(table.sample(frac=1, random_state=0), [("b", "a")]).itertuples()
    f1 = table.groupby(["condition", "seed"])[["label", "prediction"]].apply(
        lambda run: 100 * f1_score(*run.to_numpy().T, labels=list("xyz"), average="macro")
    )
    assert (row.score, row.against_score) == pytest.approx((f1["b"].mean(), f1["a"].mean()))


@pytest.mark.parametrize("luck", [0, 0.5])
def test_compares_error_rate_holds_where_no_condition_is_better(luck):
    """Sentences differ, each suits each condition a little, and each run has its own luck."""
    random, missed, claims = np.random.default_rng(0), [], 0
    for _ in range(15):
        skill = random.normal(1, 1, 100) + random.normal(0, 1, (20, 1, 100))
        right = skill + random.normal(0, luck, (20, 3, 1)) + random.normal(0, 1, (20, 3, 100)) > 0
        table = results(right.astype(int))
        table["label"] = table["example"] % 3
        table["prediction"] = (table["label"] + 1 - table["score"]) % 3
        found = gazenlp.compare(table, [(str(n), str(n + 10)) for n in range(10)])
        missed += list((found["low"] > 0) | (found["high"] < 0))
        claims += found["verdict"].isin(["helps", "harms"]).any()
    assert np.mean(missed) <= 0.06 and claims <= 1


def test_compare_finds_a_true_gain_in_a_file_and_needs_no_torch(tmp_path):
    chances = np.reshape([0.6, 0.75], (2, 1, 1))
    right = np.random.default_rng(0).random((2, 5, 500)) < chances
    results(right.astype(int), ["none", "gaze"]).to_csv(tmp_path / "a.csv", index=False)
    code = f"""import sys, gazenlp
(row,) = gazenlp.compare({str(tmp_path / "a.csv")!r}).itertuples()
print(row.condition, row.verdict, row.low < 15 < row.high, "torch" in sys.modules)"""
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.split() == ["gaze", "helps", "True", "False"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda table: table[:-1], "the runs differ.*example 9.*b, seed 1"),
        (lambda table: table.assign(score=50), "a score is from 0 to 1"),
        (lambda table: table.drop(columns="score"), "no column score"),
        (lambda table: table.assign(seed=table.index // 10), "no seed has both b and a"),
        (lambda table: table[:20], "no seed has both a and another"),
        (lambda table: table.assign(label="yes", prediction=1), "no prediction is spelt like"),
    ],
)
def test_results_that_cannot_be_compared_are_refused(spoil, message):
    with pytest.raises(InputError, match=message):
        gazenlp.compare(spoil(results(np.ones((2, 2, 10)), ["a", "b"])))
