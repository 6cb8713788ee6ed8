"""A function's numbers change only with its version."""

import json

import pytest
from golden import FILE, cases, entry, numbers


def test_each_function_gives_the_numbers_of_its_version(tmp_path):
    recorded, changed = json.loads(FILE.read_text()), []
    for name, job in cases(tmp_path).items():
        assert entry(name, job) in recorded, "run `python tests/golden.py` to record it"
        if numbers(job, tmp_path / name) != pytest.approx(recorded[entry(name, job)], rel=2e-4):
            changed.append(entry(name, job))
    assert changed == [], "undo the change, or raise the function's @version"
