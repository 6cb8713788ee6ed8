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
from gazenlp.reading.scan_scores import score_scan_paths, simulated_fixations
from gazenlp.reading.simulator import Simulator
from gazenlp.weights.checkpoint import shipped
from lib.training.learned_reader import fit_reader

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


def learned_paths(readers, seed):
    return scan_paths(TEXT, readers, seed, model="learned")


@pytest.fixture(scope="module")
def stand_ins():
    """Simulated readers who take the place of people, so that the true generator is known."""
    return learned_paths(30, seed=1)


# The learned reader


@pytest.mark.parametrize("call", [simulate, trials, scan_paths])
def test_it_gives_the_columns_of_ezreader(call):
    learned = call(TEXT, 3, model="learned")
    ezreader = call(TEXT, 3)
    assert learned.dtypes.equals(ezreader.dtypes)
    assert not learned.equals(ezreader)


@pytest.mark.filterwarnings("ignore:.*fixations are under")
def test_its_three_tables_describe_the_same_trials():
    paths = learned_paths(20, seed=0)
    rows = trials(TEXT, 20, model="learned")
    means = simulate(TEXT, 20, model="learned")
    assert rows["tt"].sum() == paths["duration"].sum() == measures(paths)["tt"].sum()
    skip_rates = rows.groupby(["text", "position"])["skip"].mean()
    assert means["p_skip"].tolist() == pytest.approx(skip_rates.tolist())


def test_its_fixations_are_on_the_middle_of_words_and_follow_without_a_gap():
    paths = learned_paths(20, seed=0)
    ends = paths.groupby(["sentence", "reader"])["duration"].cumsum()
    assert (paths["start"] + paths["duration"]).equals(ends)
    assert set(paths.query("word == 'old'")["x"]) == {6.5}


def test_its_trials_with_regressions_can_be_left_out():
    paths = scan_paths(TEXT, 50, model="learned", regressions=False)
    moves = paths.groupby(["sentence", "reader"])["position"].diff()
    assert moves.min() == 0


def test_a_seed_repeats_each_reader_whoever_else_reads(stand_ins):
    assert learned_paths(30, seed=1).equals(stand_ins)
    assert not learned_paths(30, seed=2).equals(stand_ins)

    fewer = scan_paths(SENTENCES[0], readers=4, seed=1, model="learned")
    assert fewer.equals(stand_ins.query("sentence == 0 and reader < 4").reset_index(drop=True))

    orders = word_orders(WORDS, readers=30, seed=1)
    one_trial = stand_ins.query("sentence == 2 and reader == 7")
    assert orders[2][7].tolist() == one_trial["position"].tolist()


@pytest.mark.parametrize("word_count", [1, 2, 300])
def test_any_sentence_is_read_to_near_its_end(word_count):
    sentence = (TEXT.split() * 6)[:word_count]
    (orders,) = word_orders([sentence], readers=40)
    for order in orders:
        assert order.min() >= 0
        assert word_count - 7 <= order.max() < word_count
    mean_fixation_count = np.mean([len(order) for order in orders])
    assert 0.7 * word_count < mean_fixation_count < 1.5 * word_count + 3


def test_a_reader_keeps_their_habits():
    """A reader who skips or regresses more on some sentences does so on the others too."""
    rows = trials(" ".join([TEXT] * 4), 100, model="learned")
    in_first_half = rows["text"] < 12
    for measure in ("skip", "regression_in", "ffd"):
        halves = rows.pivot_table(measure, "reader", in_first_half)
        assert halves[True].corr(halves[False]) > 0.6


def test_it_takes_a_word_tables_frequency_and_says_what_it_cannot_use():
    words = Passage.of(WORDS[:1]).table()[["sentence", "position", "word"]]
    with_rare_word = words.assign(frequency=np.where(words["word"] == "old", 1, np.nan))
    usual = simulate(words, 2000, model="learned")
    rare = simulate(with_rare_word, 2000, model="learned")
    assert rare["p_skip"][1] < usual["p_skip"][1]
    with pytest.warns(UserWarning, match="only words' length and frequency"):
        simulate(words.assign(predictability=0.5), 1, model="learned")


def test_neither_call_needs_torch():
    code = f"""import sys, gazenlp
paths = gazenlp.scan_paths({TEXT!r}, 4, model="learned")
gazenlp.score_scan_paths(paths, paths)
assert not {{"torch", "sklearn"}} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", code], check=True)
    assert shipped("learned_reader").stat().st_size < 100_000


def test_training_recovers_another_generator():
    passage = Passage.of(WORDS)
    ezreader_paths = simulated_fixations(Simulator(100), passage)
    weights = fit_reader(ezreader_paths, passage, steps=150, seed=0)
    generated = {
        "trained": simulated_fixations(LearnedReader(100, weights=weights), passage),
        "shipped": learned_paths(50, seed=0),
    }
    order = score_scan_paths(generated, scan_paths(TEXT, 50, seed=5))["order"]
    assert order["trained"] < 0.03
    assert order["shipped"] > 0.1


# The scores


def test_the_true_generator_beats_a_less_varied_one_but_not_by_edit_distance(stand_ins):
    generated = {
        "true": learned_paths(100, seed=2),
        "less varied": scan_paths(TEXT, 400, seed=2, model="learned", regressions=False),
    }
    scores = score_scan_paths(generated, stand_ins)
    true = scores.loc["true"]
    assert true["order_low"] < 0 < true["order_high"]
    assert true["time_low"] < 0 < true["time_high"]
    for other in ("less varied", "every word once", "E-Z Reader"):
        assert scores.loc[other, "order_low"] > true["order_high"]
        assert scores.loc[other, "edit_distance"] < true["edit_distance"]


def test_durations_count_in_time_and_not_in_order(stand_ins):
    paths = learned_paths(50, seed=2)
    slow_paths = paths.assign(start=2 * paths["start"], duration=2 * paths["duration"])
    scores = score_scan_paths({"true": paths, "slow": slow_paths}, stand_ins)
    assert scores.loc["slow", "order"] == scores.loc["true", "order"]
    assert scores.loc["slow", "time_low"] > scores.loc["true", "time_high"]


# In the next three helpers, a path is a list of (position, duration) on a text of three words.


def fixation_table(paths):
    words = {1: "A", 2: "remarkable", 3: "story"}
    rows = []
    for reader, path in enumerate(paths):
        rows += [("a", reader, position, ms, words[position]) for position, ms in path]
    return pd.DataFrame(rows, columns=["text", "reader", "position", "duration", "word"])


def edit_distance(first, second):
    first_order = [position for position, _ in first]
    second_order = [position for position, _ in second]
    return Levenshtein.distance(first_order, second_order) / max(len(first), len(second))


def time_distance(first, second):
    differences = np.zeros(3)
    for position, ms in first:
        differences[position - 1] += ms
    for position, ms in second:
        differences[position - 1] -= ms
    return np.sqrt(np.mean(differences**2))


def test_the_scores_by_their_definitions():
    ours = [[(1, 100), (2, 200), (3, 100)], [(1, 150), (3, 250)]]
    theirs = [[(1, 200), (2, 100), (2, 300), (1, 200)], [(2, 300), (3, 100)], [(3, 90), (1, 210)]]
    scores = score_scan_paths(fixation_table(ours), fixation_table(theirs))

    for name, distance in {"order": edit_distance, "time": time_distance}.items():
        between = np.mean([distance(*pair) for pair in product(ours, theirs)])
        within_ours = np.mean([distance(*pair) for pair in permutations(ours, 2)])
        within_theirs = np.mean([distance(*pair) for pair in permutations(theirs, 2)])
        energy_distance = 2 * between - within_ours - within_theirs
        assert scores.loc["generated", name] == pytest.approx(energy_distance)
    habits = scores.loc["people", ["skips", "refixations", "regressions", "duration"]]
    assert habits.tolist() == pytest.approx([4 / 9, 1 / 9, 4 / 9, 550 / 3])


def test_the_effects_are_those_that_were_put_in():
    passage = Passage.of(WORDS)
    words = passage.table()[["text", "position", "word"]]
    words["duration"] = 200 + 10 * passage.length - 15 * np.log10(passage.frequency)
    paths = pd.concat(words.assign(reader=reader) for reader in "ab")
    effects = score_scan_paths(paths, paths).loc["people", ["length_effect", "frequency_effect"]]
    assert effects.tolist() == pytest.approx([10, -15])


def test_files_headers_and_fixations_off_the_text_change_nothing(stand_ins, write):
    on_text = stand_ins.drop(columns=["x", "start", "word"])
    off_text = on_text.groupby(["sentence", "reader"]).head(1).assign(position=np.nan)
    fixations = pd.concat([on_text, off_text]).sort_index(kind="stable")
    fixations = fixations.astype({"position": "Int64"})
    fixations = fixations.rename(columns={"sentence": "item", "duration": "ms"})
    words = Passage.of(WORDS).table()[["text", "position", "word"]].rename(columns={"text": "item"})
    fixation_file = write("fixations.csv", fixations.to_csv(index=False))
    word_file = write("words.csv", words.to_csv(index=False))

    paths = learned_paths(5, seed=2)
    columns = {"text": "item", "duration": "ms"}
    with pytest.warns(UserWarning, match="fixations on no word: 180"):
        from_files = score_scan_paths(paths, fixation_file, word_file, columns=columns)
    pd.testing.assert_frame_equal(from_files, score_scan_paths(paths, stand_ins))


def test_only_texts_that_all_have_read_are_scored(stand_ins):
    paths = learned_paths(5, seed=2).query("sentence < 4")
    with pytest.warns(UserWarning, match="texts with under two readers in some table: 2"):
        scores = score_scan_paths(paths, stand_ins)
    assert set(scores["texts"].dropna()) == {4}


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
def test_paths_that_cannot_be_compared_are_refused(stand_ins, change, message):
    with pytest.raises(InputError, match=message):
        score_scan_paths(change(learned_paths(3, seed=2)), stand_ins)


@pytest.mark.parametrize("name", ["people", "half of the people"])
def test_a_generator_named_like_a_row_of_people_is_refused(stand_ins, name):
    with pytest.raises(InputError, match=f"its own row '{name}'"):
        score_scan_paths({name: stand_ins}, stand_ins)
