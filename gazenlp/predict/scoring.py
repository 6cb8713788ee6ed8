"""Scoring any predictions against recorded gaze, as the study scores its own."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gazenlp.corpora.gaze import add_tags
from gazenlp.errors import InputError
from gazenlp.metrics.saliency import saliency_scores
from gazenlp.predict.ensemble import MEASURES
from gazenlp.predict.reading_time import load_model
from gazenlp.predict.word_measures import ceiling, measured_sentences
from gazenlp.tables.cells import read_columns
from gazenlp.tables.columns import Layout, Quotes, TableSource
from gazenlp.tables.gaze import noted, read_gaze
from gazenlp.text.features import text_features
from gazenlp.text.sentences import tokens_of
from gazenlp.text.vectors import Row

METRICS = ["word_rho", "jsd", "jsd_readers", "mse", "mse_readers"]


def score_gaze(
    predictions: Callable[[list[str]], Any] | pd.DataFrame | str | Path,
    gaze: pd.DataFrame | str | Path,
    *,
    measure: str = "ms",
    parts_of_speech: bool = False,
    columns: Mapping[str, str] | None = None,
    encoding: str = "utf-8",
    quotes: Quotes | None = None,
) -> pd.DataFrame:
    """How close predictions are to human gaze, beside the study's baselines and the noise ceiling.

    Args:
        predictions: A function from a sentence's displayed words to a number for each; or a table
            or file with `text`, `position` and `prediction`. Any unit will do, if it is the same
            for all sentences. Only the texts that a table has are scored.
        gaze: A table or file with `reader`, `text`, `position`, `word`, `total` and perhaps
            `first_pass`; or the result of `measures`, or fixations with their words.
        measure: `ms`, `first_pass`, `ffd`, `p_fix` or `n_fix`.
        parts_of_speech: Add `pos_rho`, the correlation over parts of speech. It needs spaCy.
        columns: What `gaze` calls our columns, such as `{"text": "item"}`.
        encoding: That of the files.
        quotes: What their quotation marks are: `text`, `doubled`, `escaped` or `outer`.

    Returns:
        A row for `yours`, `uniform`, `length`, `frequency`, `trees`, `reading_time` and `ceiling`.
        `word_rho` is Spearman's ρ with the readers' mean. `jsd` and `mse` compare shares of a
        sentence with the mean's, and `*_readers` with each reader's; lower is better.
    """
    if measure not in MEASURES:
        raise InputError(f"measure must be one of {', '.join(MEASURES)}, not {measure!r}")
    with noted() as left_out:
        table = read_gaze([gaze], None, Layout(columns, encoding, quotes), left_out).rows
    known = (row for row in measured_sentences(table) if measure in row["measures"])
    rows = [row | row["measures"][measure] for row in known]
    if not rows:
        raise InputError(f"the gaze table has no sentence whose {measure} is known")
    if callable(predictions):
        yours = [_called(predictions, row["words"]) for row in rows]
    else:
        rows, yours = _looked_up(predictions, rows, Layout(None, encoding, quotes))

    sentences = [row["words"] for row in rows]
    model: Any = load_model()
    features = text_features(sentences)
    flat = {
        "yours": np.concatenate(yours),
        "uniform": np.ones(len(features)),
        "length": np.array([len(word) for words in sentences for word in words]),
        "frequency": 9 - (features[:, 1] * 1.5 + 5.5),  # -log10 of the word's probability
        "trees": model.ensembles["plain"].trees[measure](features).clip(min=1e-3),
        "reading_time": model.predict(sentences, [measure])[measure],
    }
    for row in rows:
        row |= {"tokens": tokens_of(row["words"]), "tags": row["words"]}  # any tags, if unused
    if parts_of_speech:
        add_tags(rows)
    ends, scores = np.cumsum([len(words) for words in sentences])[:-1], {}
    for name, values in flat.items():
        with np.errstate(invalid="ignore", divide="ignore"):
            scores[name] = saliency_scores(rows, np.split(values, ends))
        if values.min() < 0:  # it has an order, but no shares
            scores[name] = {"word_rho": scores[name].get("word_rho", np.nan)}
    scores["ceiling"] = {"word_rho": ceiling(rows)}
    shown = METRICS + ["pos_rho"] * parts_of_speech
    return pd.DataFrame(scores).T.reindex(columns=shown).rename_axis("predictor")


def _called(predict: Callable[[list[str]], Any], words: list[str]) -> np.ndarray:
    values = np.asarray(predict(list(words)), float)
    if values.shape != (len(words),) or not np.isfinite(values).all():
        cause = f"must be {len(words)} finite numbers, one for each word"
        raise InputError(f"the predictions for {' '.join(words)[:60]!r} {cause}")
    return values


def _looked_up(
    source: TableSource, rows: Sequence[Row], layout: Layout
) -> tuple[list[Row], list[np.ndarray]]:
    names = {name: [name] for name in ("text", "position", "prediction")}
    table = read_columns(source, "the predictions", names, list(names), layout)
    places = pd.MultiIndex.from_arrays([table.labels("text"), table.integers("position")])
    table.refuse(places.duplicated(), "a second row for text {text}, position {position}")
    values = dict(zip(places, table.numbers("prediction", required=True, signed=True), strict=True))
    kept = [row for row in rows if str(row["document"]) in places.levels[0]]
    if not kept:
        raise InputError.at(table.file, None, "none of its texts is in the gaze table")
    wanted = [[(str(row["document"]), n) for n in row["positions"]] for row in kept]
    for text, position in chain(*wanted):
        if (text, position) not in values:
            raise InputError.at(table.file, None, f"no row for text {text}, position {position}")
    return kept, [np.array([values[place] for place in sentence]) for sentence in wanted]
