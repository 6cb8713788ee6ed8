"""The loss of a tagger, and the folds of a small corpus."""

import numpy as np
import pytest
import torch
from toys import CPU

from gazenlp.corpora.settings import SPLITS
from gazenlp.errors import InputError
from gazenlp.predict.batches import Examples
from lib.tasks import tagging


def test_padding_adds_nothing_to_a_tagging_loss(toy):
    rows = [{"tokens": ["a", "cat"], "keep": [0, 1]}, {"tokens": ["a"], "keep": [0]}]
    (step,) = Examples(rows, toy.vectors()).steps(2, 99)
    logits = torch.zeros(2, 2, 2)
    logits[1, 1] = torch.tensor([-50, 50])  # on the second sentence's padding

    loss = tagging.tagging_loss(logits, step.load(CPU), "keep")

    assert loss.item() == pytest.approx(np.log(2))


def test_each_document_is_tested_once_and_never_by_a_model_that_saw_it(random_labels):
    folds = tagging.folds_of(random_labels, 3)

    tested_documents = sorted(row["document"] for row in tagging.tested(folds))
    assert tested_documents == [number // 50 for number in range(500)]
    for fold in folds:
        documents_by_split = [{row["document"] for row in fold[split]} for split in SPLITS]
        assert all(documents_by_split)
        assert sum(len(documents) for documents in documents_by_split) == 10
        assert len(set.union(*documents_by_split)) == 10


def test_a_corpus_with_too_few_documents_for_its_folds_is_refused(toy):
    with pytest.raises(InputError, match="needs 6 documents"):
        tagging.folds_of(toy, 3)
