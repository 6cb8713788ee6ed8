"""Make a Git and DVC project of its own in build/, run its stages, and commit that first run.

`make sandbox` and `make class` call this script. The project links to this checkout's code and
notebooks, and has its own dvc.yaml, params.yaml and results. docs/experiments.md shows its use.
"""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from dvc.utils.hydra import apply_overrides
from ruamel.yaml import YAML

ROOT = Path(__file__).resolve().parents[1]
LINKED = ["lib", "gazenlp", "notebooks", ".dvc/plots"]
COPIED = [".gitignore", ".dvcignore", ".dvc/config", ".dvc/.gitignore"]
REQUIRED_SECTIONS = ["format", "sample", "compute", "vectors", "corpora", "ezreader", "evaluation"]

# Each kind of project starts from a pipeline's settings and data, with changes that make it quick.
PIPELINES = {"sandbox": ROOT / "pipelines" / "demo", "class": ROOT}
OVERRIDES = {
    "sandbox": [
        "compression.conditions=[no_fixation,ours,oracle]",
        "paraphrase.conditions=[no_fixation,ours]",
        "multitask.conditions=[baseline,cascaded_first_pass,cascaded_shuffled]",
    ],
    "class": [
        "corpora.compression.google_200k.skip=true",
        "saliency.seeds=[0]",
        "compression.seeds=[0]",
        "compression.conditions=[no_fixation,ours]",
    ],
}

yaml = YAML()


def chosen_stages(names: list[str]) -> dict[str, Any]:
    """Return the entries of these stages in the study's dvc.yaml."""
    stages = yaml.load(ROOT / "dvc.yaml")["stages"]
    for name in names:
        if name not in stages:
            sys.exit(f"dvc.yaml has no stage {name}; it has {', '.join(stages)}")
    return {name: stages[name] for name in names}


def used_sections(params: dict[str, Any], stages: dict[str, Any]) -> dict[str, Any]:
    """Return the sections of the settings that these stages read.

    With the others gone, DVC refuses a change to a setting that would have no effect.
    """
    names = set(REQUIRED_SECTIONS)
    for stage in stages.values():
        if "params.yaml" in stage["deps"]:  # this stage reads every section
            return params
        names |= {key.split(".")[0] for key in stage["params"]}
    return {name: section for name, section in params.items() if name in names}


def write_params(path: Path, kind: str, stages: dict[str, Any]) -> None:
    """Write the settings as DVC would format them, so that `dvc exp run -S` changes one line."""
    shutil.copy(PIPELINES[kind] / "params.yaml", path)
    apply_overrides(path, OVERRIDES[kind])
    yaml.dump(used_sections(yaml.load(path), stages), path)


def link(target: Path, path: Path) -> None:
    """Make a relative link, which still works after the checkout has moved."""
    path.symlink_to(os.path.relpath(target, path.parent.resolve()))


def write_project(folder: Path, kind: str, stage_names: list[str]) -> None:
    """Write the files of a "sandbox" or a "class" with these stages, and start its repository."""
    stages = chosen_stages(stage_names)
    own_data = PIPELINES[kind] / "data" / "own"

    (folder / ".dvc").mkdir(parents=True)
    (folder / "data").mkdir()
    for name in LINKED:
        link(ROOT / name, folder / name)
    for name in COPIED:
        shutil.copy(ROOT / name, folder / name)
    if kind == "sandbox":
        shutil.copytree(own_data, folder / "data" / "own")
    else:  # real corpora may be large or licensed, and so stay out of the project's history
        link(own_data, folder / "data" / "own")
    yaml.dump({"stages": stages}, folder / "dvc.yaml")  # `dvc exp show` cannot read through a link
    write_params(folder / "params.yaml", kind, stages)

    run(folder, "git", "init", "--quiet", "--initial-branch=main")
    # DVC commits each experiment, and so needs an author even where Git has never been set up.
    for setting, default in {"user.name": kind, "user.email": f"{kind}@example.org"}.items():
        if not succeeds(folder, "git", "config", setting):
            run(folder, "git", "config", setting, default)


def run(folder: Path, *command: str) -> None:
    """Run a command in the folder. If it fails, it has said why, and this script ends too."""
    status = subprocess.run(command, cwd=folder).returncode
    if status:
        sys.exit(status)


def succeeds(folder: Path, *command: str) -> bool:
    """Run a command in the folder without showing its output, and tell whether it succeeded."""
    return subprocess.run(command, cwd=folder, capture_output=True).returncode == 0


def main(kind: str, stage_names: list[str]) -> None:
    """Make the project, or finish its first run. A finished project is never changed."""
    folder = ROOT / "build" / kind
    if not folder.exists():
        write_project(folder, kind, stage_names)
    elif not (folder / ".git").is_dir():  # Git and DVC would act on the checkout around it
        sys.exit(f"build/{kind} is not a project of its own. Move it away, and try again.")
    elif succeeds(folder, "git", "rev-parse", "HEAD"):  # the first run has been committed
        print(f"build/{kind} is there already. To start afresh, delete it and its experiments.")
        return

    run(folder, "dvc", "repro")
    run(folder, "git", "add", "--all")
    run(folder, "git", "add", "--force", "data/own")  # the sample, or the link to your own corpora
    run(folder, "git", "commit", "--quiet", "--message", "First run")
    print(f"\nbuild/{kind} is ready. docs/experiments.md shows how to change it and compare.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=PIPELINES)
    parser.add_argument("stages", nargs="+", help="names in dvc.yaml")
    options = parser.parse_args()
    try:
        main(options.kind, options.stages)
    except KeyboardInterrupt:
        sys.exit(f"Stopped. `make {options.kind}` resumes from there.")
