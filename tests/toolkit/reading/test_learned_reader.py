"""The learned reader, and the score of scan paths."""

import subprocess
import sys
from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
from rapidfuzz.distance import Levenshtein

from gazenlp import InputError, measures, scan_paths, simulate, trials
from gazenlp.reading.learned import LearnedReader, word_orders
from gazenlp.reading.passage import Passage
from gazenlp.reading.scan_scores import score_scan_paths, simulated
from gazenlp.reading.simulator import Simulator
from gazenlp.weights.checkpoint import shipped
from lib.extensions.scan_paths import fit

SENTENCES = [
    "The old lighthouse keeper climbed the stairs at dusk.",
    "Nobody expected such an extraordinary answer from him.",
    "She put the kettle on, and waited for it to boil.",
    "Archaeologists rarely agree about the age of a settlement.",
    "We took the last train home after the concert had ended.",
    "His unreliable bicycle was leaning against the greenhouse.",
]
TEXT = " ".join(SENTENCES)
WORDS = [sentence.split() for sentence in SENTENCES]


def drawn(readers, seed):
    return scan_paths(TEXT, readers, seed, model="learned")


def table(paths, text="a"):
    """One reader for each path, given as (position, duration) pairs."""
    rows = [(text, reader, *fixation) for reader, path in enumerate(paths) for fixation in path]
    own = pd.DataFrame(rows, columns=["text", "reader", "position", "duration"])
    return own.assign(word=np.array(["", "A", "remarkable", "story"])[own["position"]])


@pytest.fixture(scope="module")
def people():
    """Stand-ins, whose true generator is known."""
    return drawn(30, seed=1)


@pytest.mark.filterwarnings("ignore:.*fixations are under")
def test_it_gives_the_tables_of_ezreader():
    for call in (simulate, trials, scan_paths):
        ours, theirs = call(TEXT, 3, model="learned"), call(TEXT, 3)
        assert ours.dtypes.equals(theirs.dtypes) and not ours.equals(theirs)
    paths, rows = drawn(20, 0), trials(TEXT, 20, model="learned")
    assert rows["tt"].sum() == paths["duration"].sum() == measures(paths)["tt"].sum()
    means = simulate(TEXT, 20, model="learned")
    assert means["p_skip"].tolist() == pytest.approx(
        rows.groupby(["text", "position"])["skip"].mean().tolist()
    )
    ends = paths.groupby(["sentence", "reader"])["duration"].cumsum()
    assert (paths["start"] + paths["duration"]).equals(ends)
    assert set(paths.query("word == 'old'")["x"]) == {6.5}
    forward = scan_paths(TEXT, 50, model="learned", regressions=False)
    assert forward.groupby(["sentence", "reader"])["position"].diff().min() == 0


def test_a_seed_repeats_each_reader_whoever_else_reads(people):
    assert drawn(30, 1).equals(people) and not drawn(30, 2).equals(people)
    few = scan_paths(SENTENCES[0], 4, 1, model="learned")
    assert few.equals(people.query("sentence == 0 and reader < 4").reset_index(drop=True))
    assert word_orders(WORDS, 30, 1)[2][7].tolist() == list(
        people.query("sentence == 2 and reader == 7")["position"]
    )


@pytest.mark.parametrize("size", [1, 2, 300])
def test_any_sentence_is_read_to_near_its_end(size):
    (orders,) = word_orders([(TEXT.split() * 6)[:size]], 40)
    assert all(size - 7 <= order.max() < size and order.min() >= 0 for order in orders)
    assert 0.7 * size < np.mean([len(order) for order in orders]) < 1.5 * size + 3


def test_a_reader_keeps_their_habits():
    """People who skip or regress more on some sentences do so on others too."""
    rows = trials(" ".join([TEXT] * 4), 100, model="learned")
    for measure in ("skip", "regression_in", "ffd"):
        halves = rows.pivot_table(measure, "reader", rows["text"] < 12)
        assert halves.corr().iloc[0, 1] > 0.6


def test_it_takes_a_word_tables_frequency_and_says_what_it_cannot_use():
    words = Passage.of(WORDS[:1]).table()[["sentence", "position", "word"]]
    rare = words.assign(frequency=np.where(words["word"] == "old", 1, np.nan))
    skips = [simulate(own, 2000, model="learned")["p_skip"][1] for own in (rare, words)]
    assert skips[0] < skips[1]
    with pytest.warns(UserWarning, match="only words' length and frequency"):
        simulate(words.assign(predictability=0.5), 1, model="learned")


def test_neither_call_needs_torch():
    code = f"""import sys, gazenlp
paths = gazenlp.scan_paths({TEXT!r}, 4, model="learned")
gazenlp.score_scan_paths(paths, paths)
assert not {{"torch", "sklearn"}} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", code], check=True)
    assert shipped("learned_reader").stat().st_size < 100_000


def test_the_true_generator_beats_a_less_varied_one_but_not_by_edit_distance(people):
    true = drawn(100, seed=2)
    never_back = scan_paths(TEXT, 400, 2, model="learned", regressions=False)
    found = score_scan_paths({"true": true, "less varied": never_back}, people)
    assert found["order_low"]["true"] < 0 < found["order_high"]["true"]
    assert found["time_low"]["true"] < 0 < found["time_high"]["true"]
    for other in ("less varied", "every word once", "E-Z Reader"):
        assert found["order_low"][other] > found["order_high"]["true"]
        assert found["edit_distance"][other] < found["edit_distance"]["true"]


def test_durations_count_in_time_and_not_in_order(people):
    paths = drawn(50, seed=2)
    found = score_scan_paths({"a": paths, "slow": paths.eval("duration = 2 * duration")}, people)
    assert found["order"]["slow"] == found["order"]["a"]
    assert found["time_low"]["slow"] > found["time_high"]["a"]


def test_the_scores_by_their_definitions():
    ours = [[(1, 100), (2, 200), (3, 100)], [(1, 150), (3, 250)]]
    theirs = [[(1, 200), (2, 100), (2, 300), (1, 200)], [(2, 300), (3, 100)], [(3, 90), (1, 210)]]
    found = score_scan_paths(table(ours), table(theirs))

    def edits(a, b):
        return Levenshtein.distance(*([p for p, _ in own] for own in (a, b))) / max(len(a), len(b))

    def ms(a, b):
        a, b = (np.bincount(*zip(*own, strict=True), minlength=4)[1:] for own in (a, b))
        return np.sqrt(np.mean((a - b) ** 2))

    for name, d in (("order", edits), ("time", ms)):
        pairs = product(ours, theirs), permutations(ours, 2), permutations(theirs, 2)
        between, *within = (np.mean([d(*pair) for pair in own]) for own in pairs)
        assert found[name]["generated"] == pytest.approx(2 * between - sum(within))
    rates = found.loc["people", ["skips", "refixations", "regressions", "duration"]]
    assert rates.tolist() == pytest.approx([4 / 9, 1 / 9, 4 / 9, 550 / 3])


def test_the_effects_are_those_that_were_put_in():
    passage = Passage.of(WORDS)
    words = passage.table()[["text", "position", "word"]]
    words["duration"] = 200 + 10 * passage.length - 15 * np.log10(passage.frequency)
    paths = pd.concat(words.assign(reader=reader) for reader in "ab")
    found = score_scan_paths(paths, paths).loc["people", ["length_effect", "frequency_effect"]]
    assert found.tolist() == pytest.approx([10, -15])


def test_files_headers_and_fixations_off_the_text_change_nothing(people, tmp_path):
    paths, words = drawn(5, seed=2), Passage.of(WORDS).table()[["text", "position", "word"]]
    own = people.drop(columns=["x", "start", "word"])
    off = own.groupby(["sentence", "reader"]).head(1).assign(position=np.nan)
    own = pd.concat([own, off]).sort_index(kind="stable").astype({"position": "Int64"})
    own.rename(columns={"sentence": "item", "duration": "ms"}).to_csv(
        tmp_path / "f.csv", index=False
    )
    words.rename(columns={"text": "item"}).to_csv(tmp_path / "w.csv", index=False)
    columns = {"text": "item", "duration": "ms"}
    with pytest.warns(UserWarning, match="fixations on no word: 180"):
        found = score_scan_paths(paths, tmp_path / "f.csv", tmp_path / "w.csv", columns=columns)
    pd.testing.assert_frame_equal(found, score_scan_paths(paths, people))


def test_only_texts_that_all_have_read_are_scored(people):
    with pytest.warns(UserWarning, match="texts with under two readers in some table: 2"):
        found = score_scan_paths(drawn(5, seed=2).query("sentence < 4"), people)
    assert set(found["texts"].dropna()) == {4}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda paths: paths.query("reader == 0"), "from 2 to 1000 readers"),
        (lambda paths: paths.eval("position = position + 1"), "another word at that text"),
        (lambda paths: paths.drop(columns="word"), "need `words`"),
        (lambda paths: pd.concat([paths.assign(trial=1), paths.assign(trial=2)]), "a text twice"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*position 0")
def test_paths_that_cannot_be_compared_are_refused(people, change, message):
    with pytest.raises(InputError, match=message):
        score_scan_paths(change(drawn(3, seed=2)), people)


def test_training_recovers_another_generator():
    passage = Passage.of(WORDS)
    weights = fit(simulated(Simulator(100), passage), passage, steps=150, seed=0)
    paths = {
        "pupil": simulated(LearnedReader(100, weights=weights), passage),
        "shipped": drawn(50, 0),
    }
    found = score_scan_paths(paths, scan_paths(TEXT, 50, seed=5))["order"]
    assert found["pupil"] < 0.03 < 0.1 < found["shipped"]
