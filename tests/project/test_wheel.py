"""The wheel, installed outside the checkout and used beside a project's own `lib`."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from helpers import ROOT
from toy_tasks import coin_tosses
from toys import toy_backbone

import gazenlp
from gazenlp.cli import _parser

TEXT = "After a long debate, the old council approved a new bridge."
GAZE = ROOT / "pipelines" / "demo" / "data" / "own" / "simulated_gaze_unseen.csv"
FIXATIONS = "reader,text,position,word,duration\nann,1,1,Gulls,210\nann,1,2,circled.,250\n"
WITHOUT_TORCH = [
    "simulate text.txt",
    "saliency text.txt",
    "predictors text.txt",
    "measures fixations.csv",
    "check gaze gaze.csv",
    "fit gaze.csv --free alpha1",
]
WITH_EXTRAS = ["compress text.txt", "paraphrase question.txt", "saliency text.txt --model tsm"]
AUDIT = "audit task.csv --encoder encoder --seeds 1 --way feature"
# A user's script. It runs each argument as a command, and then imports from the user's own `lib`.
RUN_COMMANDS = """
import sys
from gazenlp.cli import main
for command in sys.argv[1:]:
    print("status", main(command.split()))
import gazenlp
from lib.utils import MINE
print(MINE, gazenlp.__file__)
"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Build the wheel from a copy of the sources, and return its path."""
    folder = tmp_path_factory.mktemp("wheel")
    for name in ("lib", "gazenlp"):
        shutil.copytree(ROOT / name, folder / "source" / name, symlinks=True)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder / "source")
    pip("wheel", "--no-build-isolation", "--wheel-dir", folder, folder / "source")
    (path,) = folder.glob("*.whl")
    return path


@pytest.fixture(scope="module")
def site(wheel):
    """Install the wheel into a folder of its own, and return that folder."""
    folder = wheel.parent / "site"
    pip("install", "--target", folder, wheel)
    return folder


def pip(*arguments):
    """Run pip without a network, and without installing any dependency."""
    command = [sys.executable, "-m", "pip", *arguments, "--quiet", "--no-deps", "--no-index"]
    subprocess.run(command, check=True)


@pytest.fixture
def python(site, write, tmp_path):
    """Make a user's project, and return a function that runs Python there with the wheel."""
    write("lib/__init__.py", "")
    write("lib/utils.py", "MINE = 'my own'")
    write("text.txt", TEXT)
    write("question.txt", "How can I learn Spanish quickly?")
    write("fixations.csv", FIXATIONS)
    shutil.copy(GAZE, tmp_path / "gaze.csv")

    def run(*arguments, **variables):
        process = subprocess.run(
            [sys.executable, *arguments],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(site)} | variables,
            capture_output=True,
            text=True,
        )
        assert process.returncode == 0, process.stderr
        return process

    return run


def exit_statuses(process):
    """Return the exit status of each command that `RUN_COMMANDS` ran."""
    lines = process.stdout.splitlines()
    return [int(line.removeprefix("status ")) for line in lines if line.startswith("status ")]


def test_the_wheel_has_one_top_level_name_and_all_that_it_needs(wheel):
    expected = set()
    for path in (ROOT / "gazenlp").rglob("*"):
        if path.is_file() and "__pycache__" not in path.parts:
            expected.add(path.relative_to(ROOT).as_posix())
    for linked_package in ("models", "metrics"):
        for path in (ROOT / "lib" / linked_package).glob("*.py"):
            expected.add(f"gazenlp/{linked_package}/{path.name}")
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info" not in name}
    assert packed == expected


def test_only_the_extras_require_torch(site):
    (metadata,) = site.glob("*.dist-info/METADATA")
    lines = metadata.read_text().splitlines()
    torch_requirements = [line for line in lines if line.startswith("Requires-Dist: torch")]
    assert torch_requirements
    assert all("extra" in requirement for requirement in torch_requirements)


def test_the_module_and_the_command_print_the_version(site, python):
    for command in (["-m", "gazenlp"], [site / "bin" / "gazenlp"]):
        assert python(*command, "--version").stdout == f"gazenlp {gazenlp.__version__}\n"


def test_the_plain_commands_need_no_torch_and_no_place_to_write(site, python, write):
    # A file in the place of each cache folder stops even root from writing there.
    for cache in list(site.rglob("__pycache__")):
        shutil.rmtree(cache)
        cache.touch()
    plain_file = str(write("file", ""))
    unwritable_caches = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], plain_file)
    # A module in the user's project hides the installed package of the same name.
    for package in ("torch", "spacy", "transformers", "sklearn", "matplotlib"):
        write(f"{package}.py", f"raise ModuleNotFoundError(name={package!r})")

    process = python("-c", RUN_COMMANDS, *WITHOUT_TORCH, *WITH_EXTRAS, **unwritable_caches)
    assert exit_statuses(process) == [0] * len(WITHOUT_TORCH) + [1] * len(WITH_EXTRAS)
    assert process.stderr.count('install it with pip install ".[vectors]"') == len(WITH_EXTRAS)
    assert process.stdout.endswith(f"my own {site / 'gazenlp' / '__init__.py'}\n")

    code = "from gazenlp import *\ntry: GuidedAttention(8)\nexcept InputError as e: print(e)"
    assert 'needs torch; install it with pip install ".[torch]"' in python("-c", code).stdout


def test_the_other_commands_run_with_their_extras(python, tmp_path):
    toy_backbone(tmp_path / "encoder", "compression")
    coin_tosses(80).to_csv(tmp_path / "task.csv", index=False)
    commands = [*WITH_EXTRAS, AUDIT]
    process = python("-c", RUN_COMMANDS, *commands)
    assert exit_statuses(process) == [0] * len(commands)
    assert "approved" in process.stdout


def test_these_tests_run_every_command():
    all_commands = _parser()._subparsers._group_actions[0].choices
    tested_commands = {command.split()[0] for command in [*WITHOUT_TORCH, *WITH_EXTRAS, AUDIT]}
    assert tested_commands == set(all_commands)
