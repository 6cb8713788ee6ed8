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
RUN = """
import sys
from gazenlp.cli import main
for command in sys.argv[1:]:
    print("status", main(command.split()))
import gazenlp
from lib.utils import MINE
print(MINE, gazenlp.__file__)
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    for name in ("lib", "gazenlp"):
        shutil.copytree(ROOT / name, folder / "source" / name, symlinks=True)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder / "source")
    pip, alone = [sys.executable, "-m", "pip", "--quiet"], ["--no-deps", "--no-index"]
    build = [*pip, "wheel", *alone, "--no-build-isolation", "./source"]
    subprocess.run(build, cwd=folder, check=True)
    (wheel,) = folder.glob("*.whl")
    subprocess.run([*pip, "install", *alone, "--target", folder / "site", wheel], check=True)
    return folder / "site"


@pytest.fixture
def python(site, write, tmp_path):
    """Runs in the user's project. The packages that are `absent` cannot be imported there."""
    write("lib/utils.py", "MINE = 'my own'")
    write("text.txt", TEXT)
    write("question.txt", "How can I learn Spanish quickly?")
    write("fixations.csv", FIXATIONS)
    shutil.copy(GAZE, tmp_path / "gaze.csv")
    write("lib/__init__.py", "")

    def run(*arguments, absent=(), **variables):
        for name in absent:
            write(f"{name}.py", f"raise ModuleNotFoundError(name={name!r})")
        variables = os.environ | {"PYTHONPATH": str(site)} | variables
        options = {"cwd": tmp_path, "env": variables, "capture_output": True, "text": True}
        done = subprocess.run([sys.executable, *arguments], **options)
        assert done.returncode == 0, done.stderr
        return done

    return run


def test_the_wheel_has_one_top_level_name_and_all_that_it_needs(site):
    (wheel,) = site.parent.glob("*.whl")
    names = [name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info" not in name]
    own = [path for path in (ROOT / "gazenlp").rglob("*") if path.is_file()]
    own = {path.relative_to(ROOT).as_posix() for path in own if "__pycache__" not in path.parts}
    for part in ("models", "metrics"):
        own |= {f"gazenlp/{part}/{path.name}" for path in (ROOT / "lib" / part).glob("*.py")}
    assert set(names) == own
    (about,) = site.glob("*.dist-info/METADATA")
    assert [
        r
        for r in about.read_text().splitlines()
        if r.startswith("Requires-Dist: torch") and "extra" not in r
    ] == []


def test_the_version_is_told(site, python):
    for command in (["-m", "gazenlp"], [site / "bin" / "gazenlp"]):
        assert python(*command, "--version").stdout == f"gazenlp {gazenlp.__version__}\n"


def test_the_plain_commands_need_no_torch_and_no_place_to_write(site, python, write):
    """A file in the place of each cache folder stops even root from writing there."""
    for cache in list(site.rglob("__pycache__")):
        shutil.rmtree(cache)
        cache.touch()
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(write("file", "")))
    absent = "torch", "spacy", "transformers", "sklearn", "matplotlib"
    done = python("-c", RUN, *WITHOUT_TORCH, *WITH_EXTRAS, absent=absent, **nowhere)
    statuses = [line for line in done.stdout.splitlines() if line.startswith("status")]
    assert statuses == ["status 0"] * len(WITHOUT_TORCH) + ["status 1"] * len(WITH_EXTRAS)
    assert done.stderr.count('install it with pip install ".[vectors]"') == len(WITH_EXTRAS)
    assert done.stdout.endswith(f"my own {site / 'gazenlp' / '__init__.py'}\n")

    code = "from gazenlp import *\ntry: GuidedAttention(8)\nexcept InputError as e: print(e)"
    assert 'needs torch; install it with pip install ".[torch]"' in python("-c", code).stdout


def test_the_other_commands_run_with_their_extras(python, tmp_path):
    toy_backbone(tmp_path / "encoder", "compression")
    coin_tosses(80).to_csv(tmp_path / "task.csv", index=False)
    done = python("-c", RUN, *WITH_EXTRAS, AUDIT)
    assert done.stdout.count("status 0") == len(WITH_EXTRAS) + 1 and "approved" in done.stdout
    commands = _parser()._subparsers._group_actions[0].choices
    assert {command.split()[0] for command in [*WITHOUT_TORCH, *WITH_EXTRAS, AUDIT]} == set(
        commands
    )
