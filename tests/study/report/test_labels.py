"""The readable labels of conditions, corpora and the rest."""

import pandas as pd

from lib.report import labels
from lib.report.tables import marked


def test_columns_and_the_levels_of_both_axes_are_relabelled():
    table = pd.DataFrame(
        {"corpus": ["geco"], "condition": ["frozen"], "against": ["no_fixation"], "gain": [1.5]}
    )
    assert labels.readable(table).iloc[0].tolist() == ["GECO", "fixed gaze", "no gaze", 1.5]
    assert table["corpus"].item() == "geco"

    wide = labels.readable(table.pivot_table("gain", "corpus", "condition"))
    assert wide.loc["GECO", "fixed gaze"] == 1.5


def test_the_two_papers_baselines_have_different_labels():
    assert labels.condition("baseline", "compression") == "no attention"
    assert labels.condition("baseline", "multitask") == "baseline without gaze"


def test_a_new_task_needs_no_labels_of_its_own():
    assert labels.condition("my_rule", "my_task") == "my rule"
    assert labels.corpus("my_corpus") == "my corpus"


def test_a_corpus_that_cannot_be_downloaded_is_marked_under_its_label_too():
    table = pd.DataFrame({"corpus": ["zuco", "provo"]})
    assert marked(labels.readable(table))["corpus"].tolist() == ["ZuCo†", "Provo"]
