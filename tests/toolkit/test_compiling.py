"""The cache of compiled functions."""

import os
import subprocess
import sys

from helpers import ROOT

HELPER = """
from gazenlp.compiling import inlined

@inlined
def number():
    return {}
"""
CALLER = """
from gazenlp.compiling import compiled
from helper import number

@compiled
def doubled():
    return 2 * number()

print(doubled(), len(doubled.stats.cache_hits))
"""


def test_an_edit_of_a_helper_in_another_file_renews_the_cache(tmp_path):
    (tmp_path / "caller.py").write_text(CALLER)

    def result_and_cache_hits(number):
        (tmp_path / "helper.py").write_text(HELPER.format(number))
        command = [sys.executable, "-B", "caller.py"]
        environment = os.environ | {"PYTHONPATH": str(ROOT)}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    assert result_and_cache_hits(1) == ["2", "0"]
    assert result_and_cache_hits(1) == ["2", "1"]
    assert result_and_cache_hits(4) == ["8", "0"]
