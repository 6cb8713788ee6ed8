"""The two models of gaze behind one interface, and loading either from its checkpoint.

Both have `measures`, the names of what they predict, and `predict`, which takes sentences of
displayed words and returns a value of each measure for each word.
"""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from gazenlp.errors import InputError, extra
from gazenlp.predict.ensemble import LAYOUT, Ensemble, ModelInputs
from gazenlp.text.features import check_language, surprisal_features, text_features, vector_key
from gazenlp.text.hub import check_device
from gazenlp.text.sentences import in_chunks
from gazenlp.text.surprisal import surprisals
from gazenlp.text.tokens import Values
from gazenlp.text.vectors import Vectors
from gazenlp.weights.checkpoint import load, load_arrays, weights_under

# Words at a time:
SMALL_CHUNK = 500  # for NumPy, which is fastest on what fits in the processor's cache
LARGE_CHUNK = 20_000  # for a GPU or a language model
TSM_CHUNK = 1000


class ReadingTimeModel:
    """The reading-time model. It has an ensemble `plain`, and may have one that uses surprisal."""

    def __init__(
        self, arrays: dict[str, np.ndarray], settings: dict[str, Any], device: str, language: str
    ) -> None:
        self.device = device
        self.language = language
        self.lexicon = Vectors(settings["words"], arrays["lexicon"], {})
        self.ensembles = _build_ensembles(arrays, settings, device, language)
        self.measures: Sequence[str] = list(self.ensembles["plain"].trees)

    def predict(
        self, sentences: list[list[str]], measures: Sequence[str], language_model: str | None = None
    ) -> Values:
        """Return these measures for each word, with the surprisal of any language model named."""
        ensemble = self.ensembles.get("surprisal" if language_model else "plain")
        if ensemble is None:
            raise InputError("this checkpoint was trained without a language model, and takes none")
        only_numpy = self.device == "cpu" and not language_model
        chunks = in_chunks(sentences, SMALL_CHUNK if only_numpy else LARGE_CHUNK)
        parts = [ensemble(self._inputs(chunk, language_model), measures) for chunk in chunks]
        return {name: np.concatenate([part[name] for part in parts]) for name in measures}

    def _inputs(self, sentences: list[list[str]], language_model: str | None) -> ModelInputs:
        features = text_features(sentences, self.language)
        lengths = np.array([len(words) for words in sentences])
        if language_model:
            nats = surprisals(sentences, language_model, self.device)
            features = np.hstack([features, surprisal_features(nats, lengths)])
        keys = [vector_key(word) for words in sentences for word in words]
        return ModelInputs(features, self.lexicon[keys], lengths)


def _build_ensembles(
    arrays: dict[str, np.ndarray], settings: dict[str, Any], device: str, language: str
) -> dict[str, Any]:
    """Return the ensembles of a reading-time model's checkpoint, by their names."""
    if "layout" not in settings:  # layout 1 did not state its number
        with extra("torch"):
            from gazenlp.predict.first_ensemble import FirstEnsemble

        return {"plain": FirstEnsemble(arrays, settings["model"], device)}
    if settings["layout"] > LAYOUT:
        raise InputError("the reading-time model is of a later release; upgrade gazenlp")

    ensembles = {}
    for name in settings["ensembles"]:
        weights = weights_under(f"{name}.", arrays)
        if language != "en":
            # The networks are in pairs, of which the second learnt without English word vectors.
            for key in weights:
                if key.startswith("networks."):
                    weights[key] = weights[key][1::2]
        ensembles[name] = Ensemble(weights, settings["corpora"], device)
    return ensembles


class SaliencyModel:
    """The text saliency model (TSM). It predicts only each word's share of its sentence's time."""

    measures: Sequence[str] = ["saliency"]

    def __init__(self, checkpoint: Path, device: str) -> None:
        with extra("vectors"):
            from gazenlp.predict.modules import TSM

        self.tsm = TSM(checkpoint).to(device).requires_grad_(False)

    def predict(
        self, sentences: list[list[str]], measures: Sequence[str], language_model: str | None = None
    ) -> Values:
        """Return `saliency` for each word."""
        if language_model:
            raise InputError("the TSM takes no language model")
        # Sentences of about one length share a batch, so that little of it is padding.
        order = np.argsort([len(words) for words in sentences], kind="stable")
        sorted_shares = []
        for chunk in in_chunks((sentences[number] for number in order), TSM_CHUNK):
            padded_shares = self.tsm(chunk).cpu().numpy()
            for words, shares in zip(chunk, padded_shares, strict=True):
                sorted_shares.append(shares[: len(words)])
        rank_of_sentence = order.argsort()
        return {"saliency": np.concatenate([sorted_shares[rank] for rank in rank_of_sentence])}


GazeModel = ReadingTimeModel | SaliencyModel


def load_model(
    model: str | Path | None = None, device: str = "cpu", language: str = "en"
) -> GazeModel:
    """Load the shipped reading-time model, or with "tsm" the shipped TSM, or else a checkpoint.

    A file is read once, and again only if it has changed.
    """

    def read_unless_cached(path: Path) -> GazeModel:
        return _read_model(path, _file_state(path), device, language)

    if model == "tsm":
        return load(read_unless_cached, checkpoint=None, name="tsm")
    return load(read_unless_cached, checkpoint=model, name="reading_time")


def _file_state(path: Path) -> object:
    """Return a value that changes whenever the file at this path is changed or replaced."""
    if not path.is_file():
        return None
    status = path.stat()
    return path.resolve(), status.st_ino, status.st_ctime_ns


@lru_cache(maxsize=4)
def _read_model(path: Path, file_state: object, device: str, language: str) -> GazeModel:
    """Read a checkpoint of either model. `file_state` serves only as part of the cache's key."""
    check_device(device)
    check_language(language)
    arrays, settings = load_arrays(path, "reading-time model", "tsm")
    needs_english_vectors = "layout" not in settings  # the TSM, or a reading-time model of layout 1
    if needs_english_vectors and language != "en":
        raise InputError.at(path, None, "this model is for English alone")
    if "tsm" in settings:
        return SaliencyModel(path, device)
    return ReadingTimeModel(arrays, settings, device, language)
