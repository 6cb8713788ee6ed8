"""What a record holds, and what happens to a damaged one."""

import json
import shutil

import pytest

from gazenlp import InputError
from lib import study


def test_a_record_has_no_word_of_the_corpus(store, job):
    (run,) = store.run([job])
    text = run.path.read_text() + run.sentences.to_csv()
    quoted_strings = set(text.split('"'))
    assert "history" in quoted_strings
    assert not {"giraffe", "elephant", "rabbit"} & quoted_strings
    assert set(run.record["made"]) == {"commit", "editions", "device", "torch", "cpu_seconds"}


@pytest.mark.parametrize(
    ("pattern", "damage"),
    [("*.json", b'{"form'), ("*.json", b'{"format": 2}'), ("*.json", b"\xff"), ("*.csv.gz", b"")],
)
def test_a_damaged_record_is_trained_again(store, job, tmp_path, capsys, pattern, damage):
    (first,) = store.run([job])
    history = first["history"]
    for path in tmp_path.rglob(pattern):
        path.write_bytes(damage)

    (again,) = store.run([job])

    assert again["history"] == history
    assert store.committed_record(job).is_undamaged()
    assert "1 whose record is damaged" in capsys.readouterr().out


def test_a_damaged_checkpoint_or_saved_state_is_trained_again(store, job, capsys):
    (run,) = store.run([job])
    weights = run.checkpoint.read_bytes()
    for name in ("model", "resume"):
        (store.folder(job) / f"{name}.safetensors").write_bytes(weights[:-9])
    assert run.checkpoint.read_bytes() == weights
    assert "is damaged, so that run starts again" in capsys.readouterr().out


def test_a_record_of_a_later_release_is_not_replaced(store, job):
    (run,) = store.run([job])
    run.path.write_text('{"format": 99}')
    with pytest.raises(InputError, match="upgrade gazenlp"):
        store.run([job])


@pytest.mark.parametrize(
    "edit", [lambda result: result["scores"].update(f1=99), lambda result: result.pop("history")]
)
def test_an_edited_record_is_damaged(store, job, capsys, edit):
    (run,) = store.run([job])
    f1 = run["scores"]["f1"]
    edit(run.record["result"])
    run.path.write_text(json.dumps(run.record))
    shutil.rmtree(store.cache)
    with pytest.raises(InputError, match=r"no_fixation-0\.json: it is damaged"):
        study.verify(store, [job])
    assert store.run([job])[0]["scores"]["f1"] == f1
    assert "1 whose record is damaged" in capsys.readouterr().out
