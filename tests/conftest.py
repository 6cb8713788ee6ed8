"""The fixtures and settings that all tests share."""

import os

import pytest
import torch
from helpers import ROOT
from hypothesis import HealthCheck, settings
from ruamel.yaml import YAML
from toys import COMPRESSOR, TSM, toy_dataset, toy_row, training, vectors

from lib.data.datasets import write_dataset
from lib.pipeline import Pipeline

torch.set_num_threads(1)
settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpora():
    """Return the folder of real corpora, or skip the test, since most may not be passed on."""
    folder = os.environ.get("GAZENLP_CORPORA")
    if not folder or not (ROOT / folder).is_dir():
        pytest.skip("GAZENLP_CORPORA does not name a folder of corpora")
    return (ROOT / folder).resolve()


@pytest.fixture(scope="session")
def real(corpora):
    """Return a function that finds a file from the folder of corpora, or else skips the test."""

    def find(name):
        path = corpora / name
        if not path.exists():
            pytest.skip(f"GAZENLP_CORPORA has no {name}")
        return path.resolve()

    return find


@pytest.fixture
def write(tmp_path):
    """Return a function that writes text or bytes to a temporary file, and returns its path."""

    def write_file(name, content):
        if isinstance(content, str):
            content = content.encode()
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    return write_file


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """Return a small prepared dataset, whose task a model learns in seconds."""
    return toy_dataset(tmp_path_factory.mktemp("toy"))


@pytest.fixture
def pipeline(tmp_path):
    """Return a function that builds a toy pipeline, whose data is already prepared.

    It has two compression corpora, `small` and `large`. Its follow-up `large_corpus` trains on the
    large one, and then has a last pass on the small one.
    """
    yaml = YAML(typ="safe")
    yaml.sort_base_mapping_type_on_output = False
    yaml.width = 200
    params = _with_toy_models(yaml.load(ROOT / "pipelines" / "demo" / "params.yaml"))
    last_training = training(epochs=3, learning_rate=0.005).model_dump()
    large_corpus = {
        "task": "compression",
        "corpus": "large",
        "seeds": [7],
        "conditions": ["no_fixation", "ours"],
        "last_pass": {"corpus": "small", "training": last_training},
    }

    def build(small=(), large=(), follow_ups=(), **large_corpus_changes):
        """Return the pipeline, with changes to its two corpora and its follow-ups."""
        params["follow_ups"] = {"large_corpus": large_corpus | large_corpus_changes}
        params["follow_ups"] |= dict(follow_ups)
        params["corpora"]["compression"] = {
            "small": {**dict(small), "files": ["small"]},
            "large": {"experiments": [], **dict(large), "files": ["large"]},
        }
        yaml.dump(params, tmp_path / "params.yaml")
        return Pipeline(tmp_path)

    _write_toy_data(build())
    return build


def _with_toy_models(params):
    """Change the demo's parameters to tiny models that train for one epoch, and return them."""
    brief = training(epochs=1).model_dump()
    params["compression"] |= {"model": COMPRESSOR.model_dump(), "training": brief, "seeds": [0, 1]}
    params["saliency"] |= {"model": TSM.model_dump(), "pretraining": brief, "finetuning": brief}
    params["paraphrase"] |= {"seeds": [0], "training": brief}
    params["compute"]["jobs"] = 1
    params["dose"] = None
    return params


def _write_toy_data(pipeline):
    """Write a toy dataset in the place of each dataset that the pipeline would prepare."""
    small = toy_dataset(pipeline.data("compression", "small"))
    large_rows = [("train", toy_row(["a", "horse"]))] * 20
    for split in ("validation", "test"):
        large_rows += [(split, row) for row in small[split]]
    write_dataset(pipeline.data("compression", "large"), large_rows, {"wide": vectors}, {})

    toy_dataset(pipeline.data("ezreader"), train=32)
    toy_dataset(pipeline.data("gaze", "sample"), train=32)
    toy_dataset(pipeline.data("gaze", "unseen"), train=32)
    toy_dataset(pipeline.data("paraphrase", "sample"), train=32)
