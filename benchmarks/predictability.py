"""Whether a language model's predictability brings E-Z Reader closer to human readers."""

import numpy as np
import pandas as pd

from benchmarks.gaze import evaluate
from gazenlp import simulate
from lib.data.datasets import Dataset
from lib.pipeline import Pipeline
from lib.tasks.saliency import Predictor, Section


def expected_times(language_model: str | None) -> Predictor:
    def predict(data: Dataset, split: str) -> list[np.ndarray]:
        rows = [(s, n, w) for s, row in enumerate(data[split]) for n, w in enumerate(row["words"])]
        table = pd.DataFrame(rows, columns=["sentence", "position", "word"])
        words = simulate(table, readers=200, language_model=language_model)
        ms = (words["tt"] * words["p_fix"]).fillna(0)
        return [times.to_numpy() for _, times in ms.groupby(words["sentence"])]

    return predict


def trial() -> pd.DataFrame:
    pipeline = Pipeline()
    corpora = pipeline.datasets("gaze")
    groups = {name: [corpora[name]] for name in pipeline.section(Section).repeats}
    scores = pd.concat(
        evaluate(expected_times(model), groups, "validation", condition=model or "0")
        for model in (None, "distilbert/distilgpt2")
    )
    table = scores.round({"word_rho": 3, "jsd": 4})[["corpus", "condition", "word_rho", "jsd"]]
    return table.set_axis(["corpus", "predictability", "ρ", "JSD"], axis=1)
