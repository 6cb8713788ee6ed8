"""A function's numbers change only with its version."""

import json

import pytest
from golden import FILE, cases, numbers


def test_each_function_gives_the_numbers_of_its_version(tmp_path):
    recorded, changed = json.loads(FILE.read_text()), []
    for name, job in cases(tmp_path).items():
        for key, values in numbers(name, job, tmp_path).items():
            assert key in recorded, "run `python tests/golden.py` to record it"
            tolerance = 1e-2 if key.endswith("unevenness") else 2e-4
            if values != pytest.approx(recorded[key], rel=tolerance):
                changed.append(key)
    assert changed == [], "undo the change, or raise the function's @version"
