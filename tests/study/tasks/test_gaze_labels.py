"""The labels of Klerke et al.'s gaze task, and those of our controls."""

import numpy as np
import pytest
from toys import WORDS, toy_row, vectors

from lib.data.datasets import write_dataset
from lib.tasks import multitask
from lib.tasks.gaze_labels import table_bits


def test_shuffled_gaze_labels_stay_in_their_sentence(toy):
    def labels_by_sentence(condition):
        (examples,) = multitask.gaze_examples([toy], multitask.CONDITIONS[condition], seed=0).train
        return [row["gaze"] for row in examples.rows]

    recorded = labels_by_sentence("cascaded_first_pass")
    shuffled = labels_by_sentence("cascaded_shuffled")
    assert shuffled != recorded
    assert [sorted(labels) for labels in shuffled] == [sorted(labels) for labels in recorded]


def test_the_length_cascade_has_no_gaze_in_its_labels(toy):
    condition = multitask.CONDITIONS["cascaded_length"]
    (train,), (held_out,) = multitask.gaze_examples([toy], condition, 0)

    labelled_tokens = set()
    for row in train.rows:
        labelled_tokens.update(zip(row["tokens"], row["gaze"], strict=True))
    assert {("a", 0), ("cat", 1), ("elephant", 4)} < labelled_tokens
    assert len(labelled_tokens) == len(WORDS)  # so a word always has the same label
    assert {row["reader"] for row in held_out.rows} == {"bob"}


def test_the_table_of_length_and_frequency_predicts_what_it_has_counted():
    row = {"tokens": ["a", "giraffe"], "gaze": [0, 4]}
    held_out = [row | {"reader": "same"}, row | {"reader": "other", "gaze": [4, 0]}]

    bits = table_bits([row] * 94, held_out)

    assert bits.to_dict() == pytest.approx({"same": -np.log2(0.95), "other": -np.log2(0.01)})


def test_no_held_out_reader_is_trained_on(tmp_path):
    times = dict.fromkeys(["ann", "bob", "cy", "di"], (100, 200))
    row = toy_row(["a", "horse"]) | {"first_pass": times, "total": times}
    data = write_dataset(tmp_path, [("train", row)], {"wide": vectors}, {})
    condition = multitask.CONDITIONS["cascaded_first_pass"]

    (train,), (held_out,) = multitask.gaze_examples([data], condition, 0, readers=2)

    assert [row["reader"] for row in train.rows] == ["ann", "bob"]
    assert [row["reader"] for row in held_out.rows] == ["cy", "di"]
