"""The scores of compression, paraphrase and saliency, against libraries and sums by hand."""

import gzip

import numpy as np
import pandas as pd
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import jensenshannon

from lib.metrics import compression, paraphrase
from lib.metrics.saliency import jsd, noise_ceiling, saliency_scores
from lib.tasks.gaze_labels import duration_bins, reader_rows


def test_compression_scores_by_hand():
    rows = [{"tokens": ["a", "b", "a", "cc"], "keep": [1, 1, 0, 0]}, {"tokens": ["d"], "keep": [1]}]
    counts = pd.DataFrame(compression.sentence_counts(rows, [[0, 1, 1, 0], [1]]))
    assert compression.compression_scores(counts.sum()) == pytest.approx(
        {
            "f1": 100 * 2 / 3,
            "f1_deleted": 50,
            "f1_strings": 100,
            "accuracy": 60,
            "compression_ratio": (3 / 8 + 1) / 2,
        }
    )


def test_the_scorer_gives_slahans_published_figures(real):
    def lines(name):
        with gzip.open(real(f"compression/google/test1000.{name}.txt.gz"), "rt") as file:
            return [line.split() for line in file]

    outputs = [output for run in range(3) for output in lines(f"slahan-run{run}")]
    f1 = np.mean(list(map(compression.string_f1, outputs, lines("gold") * 3)))
    ratio = np.mean(list(map(compression.character_ratio, outputs, lines("input") * 3)))
    assert (round(100 * f1, 1), round(ratio, 3)) == (85.5, 0.407)


SENTENCE = st.lists(st.sampled_from(["How", "how", "do", "I", "win?"]), min_size=1).map(" ".join)


@given(st.lists(st.tuples(SENTENCE, SENTENCE, SENTENCE), min_size=1, max_size=6))
def test_summed_counts_give_sacrebleus_corpus_score(triples):
    sources, targets, outputs = map(list, zip(*triples, strict=True))
    rows = [{"source_text": source, "target_text": target} for source, target, _ in triples]
    sums = pd.DataFrame(paraphrase.sentence_counts(rows, outputs)).sum()
    bleu = sacrebleu.corpus_bleu(outputs, [targets], lowercase=True).score
    self_bleu = sacrebleu.corpus_bleu(outputs, [sources], lowercase=True).score
    expected = {"bleu": bleu, "self_bleu": self_bleu, "ibleu": 0.8 * bleu - 0.2 * self_bleu}
    assert paraphrase.paraphrase_scores(sums) == pytest.approx(expected)
    resampled = {name: np.array([value, value]) for name, value in sums.items()}
    assert paraphrase.paraphrase_scores(resampled)["bleu"] == pytest.approx([bleu, bleu])


def test_a_pair_is_unseen_only_if_neither_side_was_trained_on():
    pairs = [("a", "b"), ("B", "c"), ("c", "a"), ("c", "d")]
    train, *test = ({"source_text": source, "target_text": target} for source, target in pairs)
    assert paraphrase.unseen([train], test) == [False, False, True]


@given(st.lists(st.tuples(st.integers(0, 999), st.integers(0, 999))))
def test_jsd_agrees_with_scipy(pairs):
    p, q = np.array([(1, 0), (1, 2), *pairs]).T
    assert jsd(p, q) == pytest.approx(jensenshannon(p, q, base=2) ** 2) == jsd(q, 7 * p)


def test_saliency_scores_of_a_perfect_and_a_backward_guess():
    row = {
        "ms": [1, 2, 5],
        "total": {"a": [0, 0, 4], "b": [2, 4, 6]},
        "tags": ["DET", "ADJ", "NOUN"],
    }
    perfect = saliency_scores([row], [np.array([1, 2, 5])])
    backward = saliency_scores([row], [np.array([5, 2, 1])])
    assert [perfect[name] for name in ("jsd", "mse", "word_rho", "pos_rho")] == [0, 0, 1, 1]
    assert perfect["jsd_readers"] > 0.1 and backward["word_rho"] == -1
    assert backward["mse"] == pytest.approx(2 * 0.5**2 / 3)


def test_the_noise_ceiling_is_what_the_truth_scores():
    random = np.random.default_rng(0)
    truth = random.normal(size=4000)
    total = {str(reader): truth + random.normal(size=4000) * 3 for reader in range(10)}
    ms = pd.DataFrame(total).mean(axis=1)
    two_readers = {"0": total["0"], "1": total["1"]}  # too few to give the mean, and so left out
    rows = [{"total": total, "ms": ms}, {"total": two_readers, "ms": ms}]
    scored = pd.Series(truth).corr(ms, method="spearman")
    assert noise_ceiling(rows)["word_rho"] == pytest.approx(scored, abs=0.03)


def test_bins_by_hand():  # the values above 0 have mean 200 and SD 70.7
    assert duration_bins(np.array([0, 100, 150, 200, 250, 300])).tolist() == [0, 1, 2, 3, 4, 5]


@given(st.lists(st.integers(0, 3000), min_size=1).map(np.array))
def test_bins_rise_with_time_and_ignore_skips_and_scale(ms):
    bins = duration_bins(ms)
    assert ((bins == 0) == (ms == 0)).all()
    assert (np.diff(bins[ms.argsort()]) >= 0).all()
    assert duration_bins(np.append(4 * ms, 0))[:-1].tolist() == bins.tolist()


def test_each_token_has_its_words_label_and_regression_is_the_rest():
    row = {"words": ["Do n’t", "a."], "tokens": ["Do", "n't", "a", "."]}
    row |= {"first_pass": {"a": [100, 0]}, "total": {"a": [100, 50]}}
    assert next(reader_rows([row], "a", "first_pass"))["gaze"] == [3, 3, 0, 0]
    assert next(reader_rows([row], "a", "regression"))["gaze"] == [0, 0, 3, 3]
