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
    """The folder of real corpora. Most may not be passed on, so their tests skip without it."""
    folder = os.environ.get("GAZENLP_CORPORA")
    if not folder or not (ROOT / folder).is_dir():
        pytest.skip("GAZENLP_CORPORA does not name a folder of corpora")
    return (ROOT / folder).resolve()


@pytest.fixture(scope="session")
def real(corpora):
    """A file in or beside the folder of corpora."""

    def find(name):
        if not (corpora / name).exists():
            pytest.skip(f"GAZENLP_CORPORA has no {name}")
        return (corpora / name).resolve()

    return find


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    return toy_dataset(tmp_path_factory.mktemp("toy"))


@pytest.fixture
def pipeline(tmp_path):
    """A pipeline with a `small` corpus, and a `large` one that has a last pass on it."""
    yaml = YAML(typ="safe")
    yaml.sort_base_mapping_type_on_output = False
    yaml.width = 200
    params = yaml.load(ROOT / "pipelines" / "demo" / "params.yaml")
    brief = training(epochs=1).model_dump()
    params["compression"] |= {"model": COMPRESSOR.model_dump(), "training": brief, "seeds": [0, 1]}
    params["saliency"] |= {"model": TSM.model_dump(), "pretraining": brief, "finetuning": brief}
    params["paraphrase"] |= {"seeds": [0], "training": brief}
    params["compute"]["jobs"] = 1
    params["dose"] = None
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
        corpora = {"small": dict(small), "large": {"experiments": [], **dict(large)}}
        params["follow_ups"] = {"large_corpus": large_corpus | large_corpus_changes}
        params["follow_ups"] |= dict(follow_ups)
        params["corpora"]["compression"] = {n: c | {"files": [n]} for n, c in corpora.items()}
        yaml.dump(params, tmp_path / "params.yaml")
        return Pipeline(tmp_path)

    first = build()
    small = toy_dataset(first.data("compression", "small"))
    rows = [("train", toy_row(["a", "horse"]))] * 20
    rows += [(split, row) for split in ("validation", "test") for row in small[split]]
    write_dataset(first.data("compression", "large"), rows, {"wide": vectors}, {})
    for folder in (
        first.data("ezreader"),
        first.data("gaze", "sample"),
        first.data("gaze", "unseen"),
    ):
        toy_dataset(folder, train=32)
    toy_dataset(first.data("paraphrase", "sample"), train=32)
    return build
