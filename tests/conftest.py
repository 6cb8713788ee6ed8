import os
from pathlib import Path

import pytest
import torch
from hypothesis import HealthCheck, settings
from toys import toy_dataset

ROOT = Path(__file__).resolve().parents[1]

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
