"""What an earlier release stored still opens. formats/N has files of format N: never edit them."""

import json
from pathlib import Path

import numpy as np
import pytest

from gazenlp import InputError, saliency
from gazenlp.predict.batches import Examples, token_saliency
from gazenlp.rewrite.decoding import generate
from gazenlp.weights import checkpoint
from gazenlp.weights.networks import load_compressor, load_paraphraser, load_tsm
from lib.data import datasets
from lib.data.datasets import Dataset
from lib.data.editions import ListedDataset
from lib.tasks.compression import predict_keep
from lib.training import records

FORMATS = Path(__file__).parents[1] / "formats"
SENTENCE = "the giraffe to a cat"
MS = [120, 280, 80, 40, 120]


def test_the_present_formats_have_fixtures():
    assert all(
        (FORMATS / str(module.FORMAT)).is_dir() for module in (datasets, checkpoint, records)
    )


def stored(folder, name):
    """The newest sample up to this format, since not every kind of file changes with each."""
    earlier = sorted(FORMATS.glob(f"*/{name}"), reverse=True)
    return next(path for path in earlier if path.relative_to(FORMATS).parts[0] <= folder.name)


@pytest.mark.parametrize("folder", sorted(FORMATS.iterdir()), ids=lambda folder: folder.name)
def test_stored_files_open_and_still_know_their_toy_task(folder):
    data = Dataset(stored(folder, "dataset"))
    assert data.manifest["rows"]["test"] == 1 and data["test"][0]["tokens"] == SENTENCE.split()
    examples = Examples(data["test"], data.vectors())
    (u,) = token_saliency(load_tsm(stored(folder, "tsm.safetensors"))[0], examples)
    np.testing.assert_allclose(u, np.divide(MS, sum(MS)), atol=0.04)
    compressor, _ = load_compressor(stored(folder, "compressor.safetensors"))
    assert predict_keep(compressor, examples) == [[0, 1, 0, 0, 0]]
    paraphraser = load_paraphraser(stored(folder, "paraphraser.safetensors"))
    assert generate(*paraphraser, data["validation"], data.vectors(), 1)[0].text == "The dog"
    ms = saliency(SENTENCE, model=stored(folder, "reading_time.safetensors"))["ms"]
    np.testing.assert_allclose(ms, MS, atol=30)
    run = records.Record(stored(folder, "run/*.json"))
    assert len(run["history"]) == 7 and -0.1 < run.validation_score < 0


@pytest.mark.parametrize("number", "23")
def test_a_stored_record_is_whole_with_its_sentences(number):
    record = records.Record(FORMATS / number / "scored" / "length-0.json")
    assert record.is_whole() and record["test"] == [[0, 1, 0, 0, 0]]
    assert record.scores() == pytest.approx(record.scores() | {"validation": 100, "f1": 100})


def test_a_newer_or_damaged_record_is_refused(write):
    for text, cause in [('{"format": 99}', "upgrade gazenlp"), ('{"form', "damaged")]:
        with pytest.raises(InputError, match=cause):
            records.Record(write("record.json", text))["history"]


def test_a_record_of_format_2_without_its_history_is_damaged(write):
    record = json.loads((FORMATS / "2" / "run" / "record.json").read_bytes())
    assert records.Record(write("whole.json", json.dumps(record))).is_whole()
    del record["result"]["history"]
    assert not records.Record(write("record.json", json.dumps(record))).is_whole()


def test_a_stored_listing_stands_for_its_data(tmp_path):
    places = {"listing": FORMATS / "1" / "listing.json", "edition_digests": tmp_path}
    data = ListedDataset(tmp_path, label="toy", recipe="toy", missing_message="", **places)
    assert data.digest() == Dataset(FORMATS / "1" / "dataset").digest()
    assert data.manifest["rows"]["test"] == 1
