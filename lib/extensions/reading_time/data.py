"""The reading-time model's data: the gaze corpora with all their measures, and their features."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch

from gazenlp.corpora.settings import SPLITS, Origin
from gazenlp.files import version
from gazenlp.predict.ensemble import MEASURES
from gazenlp.predict.word_measures import corpus_measures, measured_sentences
from gazenlp.text.features import surprisal_features, text_features, vector_key
from gazenlp.text.surprisal import surprisals
from gazenlp.text.vectors import LookUp, Row, Vectors
from gazenlp.weights.checkpoint import load_checkpoint, save_checkpoint
from lib.data.datasets import Dataset, Provenance, write_dataset
from lib.training.loop import Workspace

if TYPE_CHECKING:
    from lib.preparation import Preparation


def common_vectors(look_up: LookUp, size: int) -> Vectors:
    """Return the vectors of the `size` commonest English words."""
    from wordfreq import top_n_list

    return look_up(top_n_list("en", size))


def prepare_corpus(
    preparation: Preparation, name: str, fixations: Origin | None, lexicon: Vectors
) -> Dataset:
    """Write a gaze corpus in the study's splits, with every measure that its files give.

    Args:
        preparation: The stage's access to the corpora.
        name: The corpus, which the stage `corpora` must have prepared with its total times.
        fixations: The corpus's fixation report, if more measures can be computed from one.
        lexicon: The word vectors to store with it.
    """
    pipeline = preparation.pipeline
    library = preparation.library()
    gaze = pipeline.dataset("gaze", name)
    splits_and_tags = {
        _sentence_id(row): (split, row.get("tags")) for split in SPLITS for row in gaze[split]
    }
    table = corpus_measures(name, pipeline.params.corpora.gaze[name].origins, fixations, library)

    rows = []
    for sentence in measured_sentences(table):
        if _sentence_id(sentence) not in splits_and_tags:
            continue
        split, tags = splits_and_tags[_sentence_id(sentence)]
        words, measures = sentence["words"], sentence["measures"]
        row = {"tokens": [vector_key(word) for word in words], "words": words}
        if split == "test":
            row |= {"measures": measures, "tags": tags}
        else:
            # Training needs only the readers' mean. Every measure keeps that under the key `ms`.
            row["measures"] = {measure: {"ms": measures[measure]["ms"]} for measure in measures}
        rows.append((split, row))

    def look_up(words: Sequence[str]) -> Vectors:
        return Vectors(list(words), lexicon[words], lexicon.origin)

    sources = gaze.manifest["sources"] | library.checksums
    provenance = Provenance(sources=sources, simulated=gaze.manifest["simulated"])
    # A dataset reads the vectors named `wide` by default, so the lexicon is stored under that name.
    return write_dataset(pipeline.data("reading_time", name), rows, {"wide": look_up}, provenance)


def _sentence_id(row: Row) -> tuple[Any, ...]:
    return row["document"], *row["words"]


@version(1)
def word_surprisal(workspace: Workspace, data: Dataset, language_model: str) -> dict[str, Any]:
    """Compute each word's surprisal in nats, and save it as the run's checkpoint.

    This is a run of its own, since it is slow and its last digits differ between machines.
    """
    nats_by_split = {}
    for split in SPLITS:
        sentences = [row["words"] for row in data[split]]
        if sentences:
            nats = surprisals(
                sentences, language_model, device=str(workspace.device), as_typed=True
            )
            nats_by_split[split] = torch.from_numpy(nats)
    save_checkpoint(workspace.checkpoint, "surprisal", nats_by_split, {})
    return {}


def rows_with_features(data: Dataset, split: str, surprisal: Path | None) -> list[Row]:
    """Return a split's rows, each with the model's `features` and `targets` for its words.

    `targets` has a column for each of MEASURES, which is NaN if the corpus does not record it.
    `surprisal` is the checkpoint of `word_surprisal`, if surprisal is among the features.
    """
    rows = list(data[split])
    lengths = np.array([len(row["words"]) for row in rows])
    features = text_features([row["words"] for row in rows])
    if surprisal:
        nats_by_split, _ = load_checkpoint(surprisal, "surprisal")
        features = np.hstack([features, surprisal_features(nats_by_split[split].numpy(), lengths)])

    features_by_row = np.split(features, lengths.cumsum()[:-1])
    for row, row_features in zip(rows, features_by_row, strict=True):
        row["features"] = row_features
        row["targets"] = np.full((len(row_features), len(MEASURES)), np.nan)
        for measure, recorded in row["measures"].items():
            row["targets"][:, MEASURES.index(measure)] = recorded["ms"]
    return rows
