"""A function's numbers change only with its version."""

import inspect
import json

import pytest
from golden import FILE, cases, numbers

from lib.params import task_modules


def test_each_function_gives_the_numbers_of_its_version(tmp_path):
    recorded, changed = json.loads(FILE.read_text()), []
    jobs = cases(tmp_path)
    for name, job in jobs.items():
        for key, values in numbers(name, job, tmp_path).items():
            assert key in recorded, "run `python tests/golden.py` to record it"
            tolerance = 1e-2 if key.endswith("unevenness") else 2e-4
            if values != pytest.approx(recorded[key], rel=tolerance):
                changed.append(key)
    assert changed == [], "undo the change, or raise the function's @version"

    functions = (f for module in task_modules().values() for f in vars(module).values())
    stored = {f for f in functions if inspect.isfunction(f) and hasattr(f, "version")}
    stored = {f for f in stored if "workspace" in inspect.signature(f).parameters}
    assert stored == {job.function for job in jobs.values()}, "give each a case in golden.py"
