"""Fixtures that several of the study's test files share."""

import numpy as np
import pytest
from toys import WORDS, toy_row, vectors

from lib.data.datasets import write_dataset


@pytest.fixture(scope="session")
def random_labels(tmp_path_factory):
    """Return a corpus of ten documents of 50 sentences, whose labels only an oracle can know."""
    random = np.random.default_rng(0)
    split_of_document = ["train"] * 8 + ["validation", "test"]
    rows = []
    for number in range(500):
        document = number // 50
        row = toy_row(random.choice(WORDS, 6).tolist())
        row["document"] = document
        row["keep"] = random.permutation([0, 0, 0, 1, 1, 1]).tolist()
        rows.append((split_of_document[document], row))
    return write_dataset(tmp_path_factory.mktemp("random_labels"), rows, {"wide": vectors}, {})
