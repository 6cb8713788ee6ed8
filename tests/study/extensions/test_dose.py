"""The experiments that explain the result: what a signal knows, its doses, and the folds."""

import numpy as np
import pandas as pd
import pytest
import torch
from toys import WORDS, do, dose_job, few_shot_job, tagger_job, toy_backbone, toy_row, vectors

from gazenlp.corpora.settings import SPLITS
from gazenlp.errors import InputError
from gazenlp.models.attention import guided_softmax
from lib.data.datasets import write_dataset
from lib.metrics.information import bits_saved
from lib.tasks import multitask
from lib.tasks.gaze_labels import table_bits
from lib.tasks.tagging import folds_of
from lib.tasks.tagging import tested as all_tested


@pytest.fixture(scope="module")
def coins(tmp_path_factory):
    """Ten documents whose labels only an oracle can know."""
    random, rows = np.random.default_rng(0), []
    for number in range(500):
        row = toy_row(random.choice(WORDS, 6).tolist()) | {"document": number // 50}
        row["keep"] = random.permutation([0, 0, 0, 1, 1, 1]).tolist()
        rows.append((SPLITS[max(0, number // 50 - 7)], row))
    return write_dataset(tmp_path_factory.mktemp("coins"), rows, {"wide": vectors}, {})


def test_only_a_signal_that_knows_more_saves_bits():
    random = np.random.default_rng(0)
    words = pd.DataFrame(random.normal(size=(3000, 3)), columns=["known", "new", "noise"])
    words["label"] = words["known"] + words["new"] + random.normal(size=3000) > 0
    words = words.assign(sentence=words.index // 10, again=words["known"])
    saved = {name: bits_saved(words, ["known"], name, 200) for name in ("new", "noise", "again")}
    assert saved["new"]["low"] > 0.15
    assert abs(saved["noise"]["saved"]) < 0.005 and abs(saved["again"]["saved"]) < 0.005


def test_on_the_querys_side_u_scales_a_row_of_scores():
    scores, mask = torch.tensor([[[1.0, 3.0], [1.0, 3.0]]]), torch.ones(1, 2, dtype=torch.bool)
    weights = guided_softmax(scores, torch.tensor([[[0.0], [1.0]]]), mask)[0]
    torch.testing.assert_close(
        weights, torch.stack([torch.full([2], 0.5), scores[0, 1].softmax(0)])
    )


@pytest.mark.parametrize(("flipped", "auc"), [(0, 1), (0.2, 0.8), (0.5, 0.5)])
def test_a_dose_knows_as_much_as_it_says(coins, tmp_path, flipped, auc):
    result, _ = do(dose_job(coins, "queries", flipped, epochs=1), tmp_path)
    assert result["scores"]["auc"] == pytest.approx(auc, abs=0.09)


def test_few_shots_are_enough_to_hear_an_oracle(coins, tmp_path):
    encoder = toy_backbone(tmp_path / "encoder", "compression")
    right = {
        name: do(few_shot_job(coins, encoder, name, epochs=4), tmp_path / name)[0]["scores"]
        for name in ("oracle", "no_gaze")
    }
    assert right["oracle"]["accuracy"] > 99 and right["no_gaze"]["accuracy"] < 60


def test_each_document_is_tested_once_and_never_by_a_model_that_saw_it(coins, toy, tmp_path):
    folds = folds_of(coins, 3)
    assert sorted(row["document"] for row in all_tested(folds)) == [n // 50 for n in range(500)]
    for fold in folds:
        parts = [{row["document"] for row in fold[split]} for split in SPLITS]
        assert all(parts) and sum(map(len, parts)) == len(set.union(*parts)) == 10
    job = tagger_job(coins, "baseline", epochs=1)
    job.arguments["folds"] = 2
    assert len(do(job, tmp_path)[0]["sentences"]) == 500
    with pytest.raises(InputError, match="needs 6 documents"):
        folds_of(toy, 3)


def test_the_length_cascade_has_no_gaze_in_its_labels(toy):
    (train,), (held_out,) = multitask.gaze_examples(
        [toy], multitask.CONDITIONS["cascaded_length"], 0
    )
    seen = {pair for row in train.rows for pair in zip(row["tokens"], row["gaze"], strict=True)}
    assert {("a", 0), ("cat", 1), ("elephant", 4)} < seen and len(seen) == len(WORDS)
    assert {row["reader"] for row in held_out.rows} == {"bob"}


def test_the_table_of_length_and_frequency_predicts_what_it_has_counted():
    train = [{"tokens": ["a", "giraffe"], "gaze": [0, 4]}] * 94
    readers = {"same": [0, 4], "other": [4, 0]}
    bits = table_bits(train, [train[0] | {"reader": r, "gaze": g} for r, g in readers.items()])
    assert bits.to_dict() == pytest.approx({"same": -np.log2(0.95), "other": -np.log2(0.01)})


def test_no_held_out_reader_is_trained_on(tmp_path):
    times = dict.fromkeys(["ann", "bob", "cy", "di"], (100, 200))
    row = toy_row(["a", "horse"]) | {"first_pass": times, "total": times}
    data = write_dataset(tmp_path, [("train", row)], {"wide": vectors}, {})
    (train,), (held_out,) = multitask.gaze_examples(
        [data], multitask.CONDITIONS["cascaded_first_pass"], 0, readers=2
    )
    assert [row["reader"] for row in train.rows] == ["ann", "bob"]
    assert [row["reader"] for row in held_out.rows] == ["cy", "di"]
