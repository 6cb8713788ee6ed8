"""Writing and reading a checkpoint's file."""

import psutil
import pytest
import torch

from gazenlp.files import atomic
from gazenlp.weights.checkpoint import load_checkpoint, save_checkpoint


@pytest.fixture
def checkpoint(tmp_path):
    path = tmp_path / "model.safetensors"
    save_checkpoint(path, "tsm", {"weight": torch.ones(1000)}, {})
    return path


def test_a_checkpoint_is_as_readable_as_any_other_file(checkpoint, tmp_path):
    other_file = tmp_path / "other"
    other_file.touch()
    assert checkpoint.stat().st_mode == other_file.stat().st_mode


def test_loaded_weights_do_not_map_their_file_so_that_it_can_be_replaced(checkpoint):
    weights, _ = load_checkpoint(checkpoint, "tsm")
    mapped_files = [region.path for region in psutil.Process().memory_maps()]
    assert weights
    assert str(checkpoint) not in mapped_files


def test_a_failed_write_leaves_the_old_file(write):
    path = write("a.txt", "old")
    with pytest.raises(KeyboardInterrupt), atomic(path) as temporary_path:
        temporary_path.write_text("ne")
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    assert list(path.parent.iterdir()) == [path]
