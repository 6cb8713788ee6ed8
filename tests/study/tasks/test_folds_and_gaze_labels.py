"""The data of Klerke et al.'s tagger: the folds of a small corpus, and the labels of gaze."""

import numpy as np
import pytest
from toys import WORDS, do, tagger_job, toy_row, vectors

from gazenlp.corpora.settings import SPLITS
from gazenlp.errors import InputError
from lib.data.datasets import write_dataset
from lib.tasks import multitask, tagging
from lib.tasks.gaze_labels import table_bits


def test_each_document_is_tested_once_and_never_by_a_model_that_saw_it(random_labels):
    folds = tagging.folds_of(random_labels, 3)

    tested_documents = sorted(row["document"] for row in tagging.tested(folds))
    assert tested_documents == [number // 50 for number in range(500)]
    for fold in folds:
        documents_by_split = [{row["document"] for row in fold[split]} for split in SPLITS]
        assert all(documents_by_split)
        assert sum(len(documents) for documents in documents_by_split) == 10
        assert len(set.union(*documents_by_split)) == 10


def test_a_run_with_folds_tests_every_sentence(random_labels, tmp_path):
    job = tagger_job(random_labels, "baseline", epochs=1)
    job.arguments["folds"] = 2
    result, _ = do(job, tmp_path)
    assert len(result["sentences"]) == 500


def test_a_corpus_with_too_few_documents_for_its_folds_is_refused(toy):
    with pytest.raises(InputError, match="needs 6 documents"):
        tagging.folds_of(toy, 3)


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
