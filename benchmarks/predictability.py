"""Whether a language model's predictability brings E-Z Reader closer to human readers."""

import numpy as np
import pandas as pd

from benchmarks.gaze import evaluate
from gazenlp import simulate
from lib.data.datasets import Dataset
from lib.pipeline import Pipeline
from lib.tasks.saliency import Predictor, Section

LANGUAGE_MODEL = "distilbert/distilgpt2"


def expected_times(language_model: str | None) -> Predictor:
    """Return a predictor that gives each word E-Z Reader's mean total time, with a skip as 0."""

    def predict(data: Dataset, split: str) -> list[np.ndarray]:
        rows = []
        for sentence, row in enumerate(data[split]):
            rows += [(sentence, position, word) for position, word in enumerate(row["words"])]
        words = pd.DataFrame(rows, columns=["sentence", "position", "word"])
        means = simulate(words, readers=200, language_model=language_model)
        ms = (means["tt"] * means["p_fix"]).fillna(0)
        return [times.to_numpy() for _, times in ms.groupby(means["sentence"])]

    return predict


def scores() -> pd.DataFrame:
    """Return E-Z Reader's validation scores on each corpus, without and with predictability."""
    pipeline = Pipeline()
    corpora = pipeline.datasets("gaze")
    training_corpora = list(pipeline.section(Section).repeats)
    scored_corpora = {name: [corpora[name]] for name in training_corpora}
    # Without a language model, every word's predictability is 0.
    language_models = {"0": None, LANGUAGE_MODEL: LANGUAGE_MODEL}
    all_scores = pd.concat(
        evaluate(expected_times(language_model), scored_corpora, "validation", condition=label)
        for label, language_model in language_models.items()
    )
    table = all_scores[["corpus", "condition", "word_rho", "jsd"]].round({"word_rho": 3, "jsd": 4})
    return table.rename(columns={"condition": "predictability", "word_rho": "ρ", "jsd": "JSD"})
