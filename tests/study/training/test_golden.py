"""A function's numbers change only with its version."""

import inspect
import json

import pytest
from golden import FILE, cases, numbers

from lib.params import task_modules


def training_functions():
    """Return every function of the tasks and extensions whose runs are recorded."""
    functions = set()
    for module in task_modules().values():
        for _, function in inspect.getmembers(module, inspect.isfunction):
            takes_workspace = "workspace" in inspect.signature(function).parameters
            if takes_workspace and hasattr(function, "version"):
                functions.add(function)
    return functions


def test_each_function_gives_the_numbers_of_its_version(tmp_path):
    recorded = json.loads(FILE.read_text())
    jobs = cases(tmp_path)

    changed_keys = []
    for name, job in jobs.items():
        for key, values in numbers(name, job, tmp_path).items():
            assert key in recorded, "run `python tests/golden.py` to record it"
            tolerance = 1e-2 if key.endswith("unevenness") else 2e-4
            if values != pytest.approx(recorded[key], rel=tolerance):
                changed_keys.append(key)

    assert changed_keys == [], "undo the change, or raise the function's @version"
    functions_with_a_case = {job.function for job in jobs.values()}
    assert training_functions() == functions_with_a_case, "give each a case in golden.py"
