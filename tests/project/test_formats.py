"""Files that an earlier release stored still open.

The folder tests/formats/N has files of format N, whose models learnt a toy task. Never edit them.
"""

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
READING_TIMES = [120, 280, 80, 40, 120]  # in the toy task, a word takes 40 ms for each letter


def test_the_present_formats_have_fixtures():
    for module in (datasets, checkpoint, records):
        assert (FORMATS / str(module.FORMAT)).is_dir()


@pytest.fixture(params=sorted(folder.name for folder in FORMATS.iterdir()))
def stored(request):
    """Return a function that finds a stored file. A test that uses it runs for each format.

    Not every kind of file changes with each format, so the file may be of an earlier one.
    """

    def newest_file(pattern):
        paths = []
        for folder in sorted(FORMATS.iterdir()):
            if folder.name <= request.param:
                paths += sorted(folder.glob(pattern))
        return paths[-1]

    return newest_file


@pytest.fixture
def dataset(stored):
    return Dataset(stored("dataset"))


@pytest.fixture
def examples(dataset):
    return Examples(dataset["test"], dataset.vectors())


def test_a_stored_dataset_opens(dataset):
    assert dataset.manifest["rows"]["test"] == 1
    assert dataset["test"][0]["tokens"] == SENTENCE.split()


def test_a_stored_saliency_model_knows_its_task(stored, examples):
    model, _ = load_tsm(stored("tsm.safetensors"))
    (predicted_shares,) = token_saliency(model, examples)
    true_shares = np.divide(READING_TIMES, sum(READING_TIMES))
    np.testing.assert_allclose(predicted_shares, true_shares, atol=0.04)


def test_a_stored_compressor_knows_its_task(stored, examples):
    model, _ = load_compressor(stored("compressor.safetensors"))
    assert predict_keep(model, examples) == [[0, 1, 0, 0, 0]]


def test_a_stored_paraphraser_knows_its_task(stored, dataset):
    model, settings = load_paraphraser(stored("paraphraser.safetensors"))
    paraphrases = generate(model, settings, dataset["validation"], dataset.vectors(), 1)
    assert paraphrases[0].text == "The dog"


def test_a_stored_reading_time_model_knows_its_task(stored):
    predicted = saliency(SENTENCE, model=stored("reading_time.safetensors"))
    np.testing.assert_allclose(predicted["ms"], READING_TIMES, atol=30)


def test_a_stored_record_has_its_training_history(stored):
    record = records.Record(stored("run/*.json"))
    assert len(record["history"]) == 7
    assert -0.1 < record.validation_score < 0


@pytest.mark.parametrize("number", ["2", "3"])
def test_a_stored_record_is_whole_with_its_sentences(number):
    record = records.Record(FORMATS / number / "scored" / "length-0.json")
    assert record.is_undamaged()
    assert record["test"] == [[0, 1, 0, 0, 0]]
    assert record.scores()["validation"] == pytest.approx(100)
    assert record.scores()["f1"] == pytest.approx(100)


@pytest.mark.parametrize(
    ("text", "cause"), [('{"format": 99}', "upgrade gazenlp"), ('{"form', "damaged")]
)
def test_a_newer_or_damaged_record_is_refused(write, text, cause):
    with pytest.raises(InputError, match=cause):
        records.Record(write("record.json", text))["history"]


def test_a_record_of_format_2_without_its_history_is_damaged(write):
    record = json.loads((FORMATS / "2" / "run" / "record.json").read_bytes())
    assert records.Record(write("whole.json", json.dumps(record))).is_undamaged()
    del record["result"]["history"]
    assert not records.Record(write("record.json", json.dumps(record))).is_undamaged()


def test_a_stored_listing_gives_the_digest_and_manifest_of_absent_data(tmp_path):
    listed = ListedDataset(
        tmp_path,
        label="toy",
        recipe="toy",
        missing_message="",
        listing=FORMATS / "1" / "listing.json",
        edition_digests=tmp_path,
    )
    assert listed.digest() == Dataset(FORMATS / "1" / "dataset").digest()
    assert listed.manifest["rows"]["test"] == 1
