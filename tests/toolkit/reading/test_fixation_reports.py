"""From a fixation report to the table of a paper: cleaning, the screen, predictors, languages."""

import io
import json
import re
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from helpers import ROOT

import gazenlp
from gazenlp import InputError, measures, plot_scan_path, simulate, trials
from gazenlp.cli import main

WORDS = pd.DataFrame({"text": 1, "position": [1, 2, 3, 4], "word": "The old gull flew.".split()})
PAGE = WORDS.assign(left=[0, 40, 80, 0], right=[40, 80, 130, 50], top=[0, 0, 0, 30])
PAGE["bottom"] = PAGE["top"] + 30


def reading(*looks, reader="a", **columns):
    table = pd.DataFrame(looks, columns=["position", "duration"])
    return table.assign(reader=reader, text=1, **columns)


# Cleaning
ROUGH = reading((1, 200), (1, 40), (2, 50), (2, 210), (2, 220), (3, 60), (4, 900), (3, 45), (3, 45))


def test_short_fixations_are_merged_on_their_word_and_the_rest_removed():
    rows = measures(ROUGH, WORDS, clean=True)
    assert rows["ffd"].fillna(0).tolist() == [240, 260, 90, 0]
    assert rows["n_fix"].tolist() == [1, 2, 1, 0]
    assert rows.attrs["cleaning"] == (
        "We merged 3 of 9 fixations (33.3%) that were under 80 ms into a neighbour on the same "
        "word, and then removed 1 (11.1%) under 80 ms and 1 (11.1%) over 800 ms."
    )
    wider = measures(ROUGH, WORDS, clean=True, shortest=45, longest=900)
    assert wider["n_fix"].tolist() == [1, 3, 3, 1]


def test_a_fixation_is_not_merged_into_another_trial():
    two = pd.concat([reading((1, 200), (2, 210)), reading((2, 50), (3, 190), reader="b")])
    assert measures(two, WORDS, clean=True)["tt"].tolist() == [200, 210, 0, 0, 0, 0, 190, 0]


def test_without_clean_nothing_is_removed_and_a_note_has_the_counts():
    with pytest.warns(UserWarning, match="5 fixations are under 80 ms and 1 over 800 ms"):
        assert measures(ROUGH, WORDS)["tt"].sum() == ROUGH["duration"].sum()
    with pytest.raises(InputError, match="add the option clean"):
        measures(ROUGH, WORDS, exclude={"reader": "a"})


def test_trials_are_excluded_by_a_column_or_by_their_lost_share(write, capsys):
    good, lost = [(1, 200), (2, 210)], [(1, 200), (None, 300)]
    looks = {"a": (good, 1), "b": (good, 0), "c": (lost, 1), "d": ([(1, 30)], 1)}
    table = pd.concat(reading(*own, reader=r, correct=c) for r, (own, c) in looks.items())
    options = "--clean --exclude correct=0 --most-lost 0.5".split()
    assert main(["measures", str(write("f.csv", table.to_csv(index=False))), *options]) == 0
    out, said = capsys.readouterr()
    assert set(pd.read_csv(io.StringIO(out))["reader"]) == {"a"}
    assert "We excluded 1 of 4 trials (25.0%) with correct = 0." in said
    assert "We excluded 2 of 4 trials (50.0%) in which over 50% of the fixation time" in said
    assert set(measures(table, clean=True, exclude={"reader": ["a", "b"]})["reader"]) == {"c"}
    with pytest.raises(InputError, match=r"position is no column of a trial; those are .*correct"):
        measures(table, clean=True, exclude={"position": 1})


# From the screen
LOOKS = pd.DataFrame({"x": [12, 100, 60, 300, 20], "y": [10, 12, 15, 15, 40]})
LOOKS = LOOKS.assign(reader="a", text=1, duration=[200, 210, 220, 230, 240])


def test_boxes_give_the_words_the_landings_and_the_launches():
    rows = measures(LOOKS, PAGE)
    assert rows[["tt", "landing", "launch"]].fillna(-1).to_numpy().tolist() == [
        [200, 12, -1],
        [220, -1, -1],
        [210, 20, 68],
        [240, 20, -1],
    ]
    with pytest.raises(InputError, match="most fixations are in no box"):
        measures(LOOKS.assign(y=LOOKS["y"] - 384), PAGE)
    with pytest.raises(InputError, match=r"no column position; .* one box each"):
        measures(LOOKS, WORDS)


def test_the_page_is_drawn():
    (ax,) = plot_scan_path(LOOKS, PAGE).axes
    np.testing.assert_array_equal(ax.lines[0].get_xydata(), LOOKS[["x", "y"]])
    assert [(*text.get_position(), text.get_text()) for text in ax.texts][-1] == (25, 45, "flew.")
    assert ax.yaxis_inverted()
    plt.close()


def test_provos_first_passage_from_the_screen(real):
    fixations = pd.read_csv(real("gaze/provo_fixations.csv.gz"), dtype={"reader": str})
    fixations, file = fixations.query("text == 1"), real("gaze/samples/provo_passage1.csv.gz")
    ours = measures(fixations.drop(columns="position"), file).set_index(["reader", "position"])
    official = pd.read_csv(file, dtype={0: str}).set_index(["RECORDING_SESSION_LABEL", "IA_ID"])
    official = official.loc[ours.index]
    assert len(ours) == 4788 and (ours["tt"] == official["IA_DWELL_TIME"]).sum() == 4788
    rereading = official["IA_DWELL_TIME"] - official["IA_FIRST_RUN_DWELL_TIME"].fillna(0)
    np.testing.assert_array_equal(ours["rereading"], rereading)
    landing = official["IA_FIRST_FIXATION_X"] - official["IA_LEFT"]
    np.testing.assert_allclose(ours["landing"], landing.where(ours["skip"] == 0))


def test_the_manuals_recipe_for_pymovements():
    pytest.importorskip("pymovements")
    page = (ROOT / "docs" / "laboratory.md").read_text(encoding="utf-8")
    (recipe,) = re.findall(r"```python\n(import pymovements.*?)```", page, re.DOTALL)
    scale = {"left": 5, "right": 5, "top": 5, "bottom": 5}
    words = PAGE.assign(**{edge: PAGE[edge] * factor for edge, factor in scale.items()})
    still = LOOKS.drop(index=3)
    samples = still.loc[still.index.repeat(still["duration"])].drop(columns="duration")
    samples = samples.assign(x=samples["x"] * 5.0, y=samples["y"] * 5.0, time=range(len(samples)))
    names = {"samples": samples, "words": words, "gazenlp": gazenlp}
    exec(recipe, names)
    np.testing.assert_allclose(names["rows"]["tt"], [200, 220, 210, 240], atol=15)
    np.testing.assert_allclose(names["rows"]["landing"], [60, np.nan, 100, 100], atol=2)


# Predictors, languages and models
def test_predictors_are_joined_and_the_users_own_columns_kept():
    rows = measures(reading((1, 200), (3, 210)), WORDS.assign(length=9), predictors=True)
    alone = gazenlp.predictors(WORDS).drop(columns=["text", "sentence"])
    pd.testing.assert_frame_equal(rows[list(alone)], alone)
    assert set(rows["length_given"]) == {9}
    with pytest.raises(InputError, match="need a table of all words"):
        measures(reading((1, 200)), predictors=True)


GERMAN = "Gestern haben wir nicht gewusst, dass der kleine Hund schon wieder schlafen wollte."


def test_a_language_gives_its_own_frequencies(write, capsys, monkeypatch):
    with pytest.warns(UserWarning, match="--language"):
        as_english = simulate(GERMAN, 300)
    with warnings.catch_warnings(action="error"):
        german = simulate(GERMAN, 300, language="de")
    assert german["gd"].mean() < as_english["gd"].mean() - 5
    assert main(["simulate", str(write("a.txt", GERMAN)), "--language", "de", "--readers=300"]) == 0
    np.testing.assert_allclose(
        pd.read_csv(io.StringIO(capsys.readouterr().out))["gd"], german["gd"], 1e-6
    )
    with pytest.raises(InputError, match="named with --language-model"):
        simulate(WORDS, language="distilbert/distilgpt2")
    monkeypatch.setattr("gazenlp.reading.laboratory.fitted", lambda data, *_: data.passage)
    assert gazenlp.fit(trials(GERMAN, 9, language="de"), language="de").frequency[3] > 1000


def test_the_learned_reader_gives_the_same_tables():
    learned = trials(WORDS, 20, model="learned", variation=True)
    assert list(learned) == list(trials(WORDS, 20)) and not learned.equals(trials(WORDS, 20))
    means = simulate(WORDS, 20, model="learned")
    np.testing.assert_allclose(learned.groupby("position")["n_fix"].mean(), means["n_fix"])
    for option in ({"parameters": "provo"}, {"variation": 0.3}, {"language_model": "any"}):
        with pytest.raises(InputError, match="for E-Z Reader alone"):
            simulate(WORDS, model="learned", **option)


# The notebook's own lines
def run_cells(*tags, **names):
    """The laboratory's cells with these tags, where `names` stand for the reader's own input."""
    notebook = json.loads((ROOT / "notebooks" / "10_laboratory.ipynb").read_text(encoding="utf-8"))
    with (
        plt.rc_context({"backend": "agg"}),
        pd.option_context("max_colwidth", 50, "display.max_rows", 60),
    ):
        for cell in notebook["cells"]:
            if {"setup", *tags} & set(cell["metadata"].get("tags", [])):
                exec("".join(cell["source"]).replace("plt.show()", "plt.close()"), names)
    return names


def test_the_notebooks_analysis_finds_the_known_effects_in_ucl(real):
    report, words = (real(f"gaze/ucl/eyetracking.{name}.txt.gz") for name in ("fix", "RT"))
    names = run_cells("analysis", report=report, words=words)
    effects = names["effects"]
    assert names["model"].converged and names["model"].cov_re.iloc[0, 0] > 100
    assert effects.loc["length", "low"] > 0
    assert effects.loc["zipf", "high"] < 0 and effects.loc["previous_zipf", "high"] < 0


GARDEN = {"clear": "The horse that was raced past it", "misleading": "The horse raced past it"}
GARDEN |= {"turn": "stumbled", "rest": "in the mud."}


def test_the_notebook_answers_for_the_readers_own_items_and_garden_path():
    same = [("We saw the", "by the road.", word, word) for word in ("house", "tree")]
    names = run_cells("experiment", items=same, **GARDEN)
    assert names["answer"].startswith("There is no effect") and names["power"]["power"].max() < 0.2
    tt = names["garden_means"].loc["target", "tt"]
    assert tt["quick failure"] > tt["clear"] + 50


def test_the_notebook_uses_every_item():
    items = [("We saw the", "by the road.", "house", "house")] * 4
    names = run_cells(
        "experiment", items=[*items, ("It was a", "day.", "good", "lugubrious")], **GARDEN
    )
    assert names["answer"].startswith("The rare words of these 5 items")
