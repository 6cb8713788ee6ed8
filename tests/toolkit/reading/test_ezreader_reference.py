"""Agreement with four runs of Reichle's Java program, of 10,000 readers each."""

import numpy as np
import pandas as pd
import pytest

from gazenlp import Parameters, simulate
from gazenlp.reading.inputs import table_passage
from gazenlp.reading.simulator import Simulator
from gazenlp.tables.columns import Layout

READERS = 10_000
DURATIONS = ["ffd", "sfd", "gd", "tt"]
SHARES = ["p_skip", "p_one", "p_multi"]
RUNS = ["default", "default_no_regressions", "alternative", "stress"]

# The limits on the differences between the two programs: the root mean square of the words'
# z-scores, the mean difference over all words, and the largest mean in a frequency class.
DURATION_LIMITS = {"z": 1.2, "mean": 0.7, "class": 2}
SHARE_LIMITS = {"z": 1.2, "mean": 0.002, "class": 0.004}


@pytest.fixture
def reference_table(real):
    def read(name):
        return pd.read_csv(real(f"../ezreader/{name}.csv"), keep_default_na=False)

    return read


def parameters_of_run(reference_table, run):
    values = reference_table("parameters").set_index("parameter")
    return Parameters(**values[run.removesuffix("_no_regressions")].to_dict())


def simulate_corpus(corpus, parameters, regressions):
    """Return our means on the words that the Java program reports, with the number of trials."""
    options = {"parameters": parameters, "reference": True, "regressions": regressions}
    means = simulate(corpus, READERS, seed=1, **options)
    means["freq_class"] = corpus["freq_class"]
    means["n_trials"] = READERS
    if not regressions:
        sums = Simulator(READERS, seed=1, **options).sums(table_passage(corpus, Layout()))
        means["n_trials"] = sums["trials"]
    return means.set_index(["sentence", "position"]).dropna()


def standard_error(measure, ours, theirs):
    """Return the standard error of each word's difference between the two programs."""
    our_trials = ours["n_trials"]
    their_trials = theirs["n_trials"]
    if measure in DURATIONS:
        share_in_mean = {
            "ffd": 1 - theirs["p_skip"],
            "gd": 1 - theirs["p_skip"],
            "sfd": theirs["p_one"],
            "tt": theirs["p_fix"],
        }
        variance = theirs[f"{measure}_sd"] ** 2 / share_in_mean[measure]
    else:
        count = ours[measure] * our_trials + theirs[measure] * their_trials
        pooled_share = (count + 1) / (our_trials + their_trials + 2)
        variance = pooled_share * (1 - pooled_share)
    return np.sqrt(variance * (1 / our_trials + 1 / their_trials))


def broken_limits(reference_table, run, changed_parameters=None):
    """Repeat one run of the Java program, and list each limit that the differences break."""
    parameters = parameters_of_run(reference_table, run).model_copy(update=changed_parameters)
    regressions = not run.endswith("_no_regressions")
    ours = simulate_corpus(reference_table("schilling_corpus"), parameters, regressions)
    theirs = reference_table("reference_words").query("run == @run")
    theirs = theirs.set_index(["sentence", "position"])
    assert ours.index.equals(theirs.index)

    broken = []
    for measure in DURATIONS + SHARES:
        difference = ours[measure] - theirs[measure]
        z_scores = (difference / standard_error(measure, ours, theirs)).clip(-5, 5)
        statistics = {
            "z": np.sqrt((z_scores**2).mean()),
            "mean": abs(difference.mean()),
            "class": difference.groupby(ours["freq_class"]).mean().abs().max(),
        }
        limits = DURATION_LIMITS if measure in DURATIONS else SHARE_LIMITS
        for name, value in statistics.items():
            if not value <= limits[name]:  # NaN breaks the limit too
                broken.append((measure, name, value))
    return broken


@pytest.mark.parametrize("run", RUNS)
def test_word_measures(reference_table, run):
    assert broken_limits(reference_table, run) == []


def test_the_limits_notice_a_small_change(reference_table):
    assert broken_limits(reference_table, "default", {"M2": 27})


@pytest.mark.parametrize("run", RUNS)
def test_sentence_measures(reference_table, run):
    parameters = parameters_of_run(reference_table, run)
    simulator = Simulator(READERS, seed=2, parameters=parameters, reference=True)
    passage = table_passage(reference_table("schilling_corpus"), Layout())
    fixation_count = 0
    fixation_time = 0
    trials_with_regression = 0
    for batch in simulator.batches(passage):
        fixation_count += len(batch.fixations)
        fixation_time += batch.fixations["duration"].sum()
        trials_with_regression += len(batch.reader) - len(batch.without_regressions().reader)

    trials = READERS * passage.sentence_count
    theirs = reference_table("reference_sentences").query("run == @run").mean(numeric_only=True)
    assert fixation_count / trials == pytest.approx(theirs["n_fixations"], rel=0.003)
    assert fixation_time / trials == pytest.approx(theirs["fixation_time"], rel=0.003)
    assert trials_with_regression / trials == pytest.approx(theirs["p_regression"], abs=0.004)
