"""Notebook 10 with the edits that it invites: one's own files, items and garden path."""

import re

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest
from helpers import ROOT

CELLS = nbformat.read(ROOT / "notebooks" / "10_laboratory.ipynb", as_version=4).cells
SOLUTIONS = [
    "".join(re.findall(r"```python\n(.*?)```", cell.source, re.DOTALL))
    for cell in CELLS
    if "<summary>Solution" in cell.source
]
ANALYSIS = ("story", "report", "measures")
SAME_WORD_TWICE = [("We saw the", "by the road.", word, word) for word in ("house", "tree")]


class Notebook:
    """Runs the notebook's cells in this process, and keeps their variables and figures."""

    def __init__(self):
        self.variables = {}
        self.figures = []

    def __getitem__(self, name):
        return self.variables[name]

    def run(self, *tags, **inputs):
        """Run the cells with these tags in order. `inputs` replace what a cell of input sets."""
        self.variables |= inputs
        for cell in CELLS:
            cell_tags = set(cell.metadata.get("tags", []))
            if cell_tags & set(tags):
                exec(cell.source, self.variables)
                if "input" in cell_tags:
                    self.variables |= inputs

    def solve(self, exercise):
        """Run the starter and the solution of the exercise with this number."""
        starters = [cell for cell in CELLS if "starter" in cell.metadata.get("tags", [])]
        exec(starters[exercise - 1].source, self.variables)
        exec(SOLUTIONS[exercise - 1], self.variables)

    def keep_figure(self):
        figure = plt.gcf()
        figure.canvas.draw()
        self.figures.append(figure)
        plt.close(figure)


@pytest.fixture
def notebook(monkeypatch):
    """A notebook whose setup has run. Its display options are undone after the test."""
    notebook = Notebook()
    monkeypatch.setattr(plt, "show", lambda: notebook.keep_figure())  # pyplot needs a function
    display_options = pd.option_context("max_colwidth", 50, "display.max_rows", 60)
    with plt.rc_context({"backend": "agg"}), display_options:
        notebook.run("setup")
        yield notebook


# One's own files


def test_the_analysis_finds_the_known_effects_in_ucl(notebook, real):
    report = real("gaze/ucl/eyetracking.fix.txt.gz")
    words = real("gaze/ucl/eyetracking.RT.txt.gz")
    notebook.run(*ANALYSIS, "running text", report=report, words=words)
    assert notebook["word_model"].converged
    assert notebook["word_model"].cov_re.iloc[0, 0] > 100
    effects = notebook["word_effects"]
    assert effects.loc["length", "low"] > 0
    assert effects.loc["zipf", "high"] < 0
    assert effects.loc["previous_zipf", "high"] < 0


def test_the_report_may_be_a_path(notebook, write):
    file = write("own.csv", "reader,text,position,duration\nann,0,1,210\nann,0,2,320\n")
    notebook.run(*ANALYSIS, report=str(file))
    assert notebook["measures"]["gd"].dropna().tolist() == [210, 320]


def own_experiment(write):
    """Write an experiment whose hard targets take 60 ms longer, and whose next words 90 ms less."""
    words = pd.DataFrame({"position": [1, 2, 3], "word": ["The", "cat", "slept."]})
    words["region"] = ["before", "target", "after"]
    versions = pd.MultiIndex.from_product([range(8), ["easy", "hard"]], names=["item", "condition"])
    words = versions.to_frame(index=False).merge(words, "cross")

    random = np.random.default_rng(0)
    fixations = pd.DataFrame({"reader": range(8)}).merge(words, "cross")
    fixations = fixations.query("((reader + item) % 2 == 1) == (condition == 'hard')")
    effects = fixations["region"].map({"before": 0, "target": 60, "after": -90})
    durations = 300 + effects * (fixations["condition"] == "hard")
    durations += 10 * fixations["reader"] + 5 * fixations["item"]
    durations += random.integers(-20, 20, len(fixations))
    fixations = fixations.drop(columns=["word", "region"]).assign(duration=durations)
    return {
        "report": write("fixations.csv", fixations.to_csv(index=False)),
        "words": write("words.csv", words.to_csv(index=False)),
        "columns": {"text": "item+condition"},
    }


def test_a_report_with_conditions_gets_a_model_of_its_targets(notebook, write, capsys):
    notebook.run(*ANALYSIS, "items", "materials", "experiment", **own_experiment(write))
    assert "This section analyses your report" in capsys.readouterr().out
    assert "condition" not in notebook["fixated_words"]  # its words are not pooled
    effect = notebook["condition_effects"].loc["hard minus easy"]
    assert 45 < effect["low"] < 60 < effect["high"] < 75
    assert notebook["condition_model"].model.exog_vc.names == ["item", "reader"]

    (ax,) = notebook.figures[-1].axes
    assert [label.get_text() for label in ax.get_xticklabels()] == ["easy", "hard"]


# One's own items


def test_swapped_targets_give_a_negative_effect_and_the_solutions_still_run(notebook):
    notebook.run(*ANALYSIS, "items")
    swapped = [(before, after, rare, common) for before, after, common, rare in notebook["items"]]
    notebook.run("materials", "experiment", "power", items=swapped)
    assert notebook["condition_effects"].loc["rare minus common", "high"] < 0
    assert re.search(r"is -\d+ ms. It is read faster", notebook["answer"])
    assert notebook["power"]["power"].max() > 0.9

    notebook.solve(1)
    notebook.solve(2)


def test_the_solutions_texts_are_true_of_the_notebooks_own_items(notebook):
    notebook.run("items", "materials", "power")
    notebook.solve(1)
    assert notebook["false_alarms"] < 0.04
    notebook.solve(2)
    assert notebook["both"].loc["effect (ms)"].between(10, 22).all()
    assert notebook["both"].loc["power"].between(0.3, 0.75).all()


def test_items_without_a_difference_have_no_effect_and_the_solutions_still_run(notebook):
    notebook.run("materials", "power", items=SAME_WORD_TWICE)
    assert notebook["answer"].endswith("there is no effect to find.")
    assert notebook["power"]["power"].max() < 0.2
    notebook.solve(1)
    notebook.solve(2)


def test_every_item_is_used(notebook):
    items = [*SAME_WORD_TWICE * 2, ("It was a", "day.", "good", "lugubrious")]
    notebook.run("materials", "power", items=items)
    assert notebook["answer"].startswith("In these 5 items")
    assert "It is read more slowly" in notebook["answer"]


# One's own garden path


def test_a_garden_path_of_ones_own(notebook):
    starts = {"clear": "The horse that was raced past it", "misleading": "The horse raced past it"}
    notebook.run("garden path", **starts, turn="stumbled", rest="in the mud.")
    total_times = notebook["garden_means"].loc["target", "tt"]
    assert total_times["quick failure"] > total_times["clear"] + 50


def test_a_garden_path_may_end_at_its_turn(notebook, capsys):
    clear = "The horse that was raced past the barn"
    misleading = "The horse raced past the barn"
    notebook.run("garden path", clear=clear, misleading=misleading, turn="fell.", rest="")
    assert "Nobody went back to the turn" in capsys.readouterr().out
    assert [len(ax.lines) for ax in notebook.figures[-1].axes] == [3, 3]
