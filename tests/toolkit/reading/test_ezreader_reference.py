"""Agreement with four runs of Reichle's Java program, of 10,000 readers each."""

import numpy as np
import pandas as pd
import pytest

from gazenlp import Parameters, simulate
from gazenlp.reading.inputs import table_passage
from gazenlp.reading.simulator import Simulator
from gazenlp.tables.columns import Layout

READERS = 10_000
DURATIONS, SHARES = ["ffd", "sfd", "gd", "tt"], ["p_skip", "p_one", "p_multi"]
RUNS = ["default", "default_no_regressions", "alternative", "stress"]


@pytest.fixture
def table(real):
    return lambda name: pd.read_csv(real(f"../ezreader/{name}.csv"), keep_default_na=False)


def parameters(table, run):
    column = run.removesuffix("_no_regressions")
    return Parameters(**table("parameters").set_index("parameter")[column].to_dict())


def broken_limits(table, run, changed=None):
    corpus, keep = table("schilling_corpus"), run != "default_no_regressions"
    values = parameters(table, run).model_copy(update=changed)
    ours = simulate(corpus, READERS, 1, parameters=values, reference=True, regressions=keep)
    sums = Simulator(READERS, 1, values, True, keep).sums(table_passage(corpus, Layout()))
    ours = ours.assign(n_trials=sums["trials"], freq_class=corpus["freq_class"])
    theirs = table("reference_words").query("run == @run").set_index(["sentence", "position"])
    ours = ours.set_index(["sentence", "position"]).dropna()
    assert ours.index.equals(theirs.index)
    n, m = ours["n_trials"], theirs["n_trials"]
    entering = {"ffd": 1 - theirs.p_skip, "gd": 1 - theirs.p_skip}
    entering |= {"sfd": theirs.p_one, "tt": theirs.p_fix}
    broken = []
    for name in DURATIONS + SHARES:
        difference = ours[name] - theirs[name]
        if name in DURATIONS:
            variance, limits = theirs[f"{name}_sd"] ** 2 / entering[name], (0.7, 2)
        else:
            p = (ours[name] * n + theirs[name] * m + 1) / (n + m + 2)
            variance, limits = p * (1 - p), (0.002, 0.004)
        z = (difference / np.sqrt(variance * (1 / n + 1 / m))).clip(-5, 5)
        checks = {
            "z": (np.sqrt((z**2).mean()), 1.2),
            "mean": (abs(difference.mean()), limits[0]),
            "class": (difference.groupby(ours["freq_class"]).mean().abs().max(), limits[1]),
        }
        broken += [(name, check, x) for check, (x, limit) in checks.items() if not x <= limit]
    return broken


@pytest.mark.parametrize("run", RUNS)
def test_word_measures(table, run):
    assert broken_limits(table, run) == []


def test_the_limits_notice_a_small_change(table):
    assert broken_limits(table, "default", {"M2": 27})


@pytest.mark.parametrize("run", RUNS)
def test_sentence_measures(table, run):
    simulator = Simulator(READERS, 2, parameters(table, run), reference=True)
    corpus, totals = table("schilling_corpus"), np.zeros(3)
    for batch in simulator.batches(table_passage(corpus, Layout())):
        regressions = len(batch.reader) - len(batch.without_regressions().reader)
        totals += len(batch.fixations), batch.fixations["duration"].sum(), regressions
    counts, times, regressions = totals / READERS / corpus["sentence"].nunique()
    theirs = table("reference_sentences").query("run == @run")
    assert counts == pytest.approx(theirs["n_fixations"].mean(), rel=0.003)
    assert times == pytest.approx(theirs["fixation_time"].mean(), rel=0.003)
    assert regressions == pytest.approx(theirs["p_regression"].mean(), abs=0.004)
