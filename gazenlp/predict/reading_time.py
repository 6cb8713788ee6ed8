"""Predicting reading times and saliency for a user's text or tokens."""

from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gazenlp.errors import InputError, extra
from gazenlp.predict.controls import CONTROLS, controlled
from gazenlp.predict.ensemble import LAYOUT, MEASURES, Ensemble, Seen
from gazenlp.predict.heat_map import Saliency, paragraph_starts
from gazenlp.tables.columns import Layout
from gazenlp.tables.texts import AnyText, Text, read_text
from gazenlp.text.features import check_language, surprisal_features, text_features, vector_key
from gazenlp.text.hub import check_device
from gazenlp.text.sentences import in_chunks
from gazenlp.text.surprisal import surprisals
from gazenlp.text.tokens import Values, token_values
from gazenlp.text.vectors import Vectors
from gazenlp.weights.checkpoint import load, load_arrays

DECIMALS = {"ms": 1, "first_pass": 1, "ffd": 1, "p_fix": 3, "n_fix": 3}
IN_CACHE, IN_BULK = 500, 20_000  # words at a time: for a CPU, and for a GPU or a language model


def saliency(
    text: AnyText,
    *,
    model: str | Path | None = None,
    lines: bool = False,
    measures: str | Sequence[str] = (),
    language_model: str | None = None,
    device: str = "cpu",
    columns: Mapping[str, str] | None = None,
    language: str = "en",
    control: str | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Predict how long each word is looked at. A notebook shows the result as a heat map.

    Args:
        text: Running text; the `Path` of a UTF-8 file; a list of sentences, of token lists, or of
            one sentence's tokens; or a word table, as a `Path` or a pandas or polars DataFrame.
        model: "tsm" for the paper's model, which gives `saliency` alone; or a checkpoint.
        lines: Take each line, or each string of a list, as one sentence.
        measures: "all", or some of `first_pass`, `ffd`, `p_fix` and `n_fix`.
        language_model: A causal model, such as "distilbert/distilgpt2", whose surprisal to use.
        device: "cuda" for a GPU.
        columns: What a word table calls our columns, such as `{"word": "IA_LABEL"}`.
        language: The text's, such as "de". The model has learnt from English readers alone.
        control: "shuffled", "uniform", "length" or "frequency", to get that in place of gaze.
        seed: Of the shuffling.

    Returns:
        A row for each token given, or each word between white space: `sentence` and `position`,
        both from 0; `word`; `saliency`, which sums to 1 over a sentence; `ms`, the expected total
        reading time; and the measures asked for. Detached punctuation and clitics share their
        word's time by characters. A table's own ids are kept, and so is a DataFrame's index.
    """
    predictor = GazePredictor(model, measures, language_model, device, language, control, seed)
    read = read_text(text, lines=lines, layout=Layout(columns), language=language)
    table = Saliency(read.ordered_like(text, predictor.table(read)))
    table.starts = paragraph_starts(read.line_lengths)
    return table


class ReadingTimes:
    """The reading-time model. Sentences of displayed words go in, and each word's values out."""

    def __init__(
        self, arrays: dict[str, np.ndarray], settings: dict[str, Any], device: str, language: str
    ) -> None:
        self.lexicon = Vectors(settings["words"], arrays["lexicon"], {})
        self.ensembles: dict[str, Any] = {}
        if "layout" not in settings:
            with extra("torch"):
                from gazenlp.predict.first_ensemble import FirstEnsemble

            self.ensembles["plain"] = FirstEnsemble(arrays, settings["model"], device)
        elif settings["layout"] > LAYOUT:
            raise InputError("the reading-time model is of a later release; upgrade gazenlp")
        for name in settings.get("ensembles", ()):
            own = {key.removeprefix(f"{name}."): value for key, value in arrays.items()}
            if language != "en":  # every second network was trained without word vectors
                own |= {key: own[key][1::2] for key in own if key.startswith("networks.")}
            self.ensembles[name] = Ensemble(own, settings["corpora"], device)
        self.names: Sequence[str] = list(self.ensembles["plain"].trees)
        self.device, self.language = device, language

    def predict(
        self, sentences: list[list[str]], names: Sequence[str], language_model: str | None = None
    ) -> Values:
        ensemble = self.ensembles.get("surprisal" if language_model else "plain")
        if ensemble is None:
            raise InputError("this checkpoint was trained without a language model, and takes none")
        parts = []
        at_a_time = IN_BULK if language_model or self.device != "cpu" else IN_CACHE
        for chunk in in_chunks(sentences, at_a_time):
            features = text_features(chunk, self.language)
            lengths = np.array([len(words) for words in chunk])
            if language_model:
                nats = surprisals(chunk, language_model, self.device)
                features = np.hstack([features, surprisal_features(nats, lengths)])
            vectors = self.lexicon[(vector_key(word) for words in chunk for word in words)]
            parts.append(ensemble(Seen(features, vectors, lengths), names))
        return {name: np.concatenate([part[name] for part in parts]) for name in names}


class Shares:
    """The TSM in the same form."""

    names: Sequence[str] = ["saliency"]

    def __init__(self, checkpoint: Path, device: str) -> None:
        with extra("vectors"):
            from gazenlp.predict.modules import TSM

        self.tsm = TSM(checkpoint).to(device).requires_grad_(False)

    def predict(
        self, sentences: list[list[str]], names: Sequence[str], language_model: str | None
    ) -> Values:
        if language_model:
            raise InputError("the TSM takes no language model")
        shares: dict[int, np.ndarray] = {}
        for chunk in in_chunks(sorted(sentences, key=len), 1000):
            shares |= dict(zip(map(id, chunk), self.tsm(chunk).cpu().numpy(), strict=True))
        return {"saliency": np.concatenate([shares[id(s)][: len(s)] for s in sentences])}


Model = ReadingTimes | Shares  # its `names` are of what it predicts; saliency follows the first


def load_model(model: str | Path | None = None, device: str = "cpu", language: str = "en") -> Model:
    """A file is read once, and again only if it has changed."""

    def cached(path: Path) -> Model:
        state = path.is_file() and (path.resolve(), path.stat().st_ctime_ns)
        return _read(path, state, device, language)

    return load(cached, None, "tsm") if model == "tsm" else load(cached, model, "reading_time")


@lru_cache(maxsize=4)
def _read(path: Path, state: object, device: str, language: str) -> Model:
    check_device(device)
    check_language(language)
    arrays, settings = load_arrays(path, "reading-time model", "tsm")
    if language != "en" and "layout" not in settings:  # the TSM, or the first reading-time model
        raise InputError.at(path, None, "this model is for English alone")
    if "tsm" in settings:
        return Shares(path, device)
    return ReadingTimes(arrays, settings, device, language)


class GazePredictor:
    """A model with the options of `saliency`."""

    def __init__(
        self,
        model: str | Path | None = None,
        measures: str | Sequence[str] = (),
        language_model: str | None = None,
        device: str = "cpu",
        language: str = "en",
        control: str | None = None,
        seed: int = 0,
    ) -> None:
        if control not in (None, *CONTROLS):
            raise InputError(f"control must be one of {', '.join(CONTROLS)}, not {control!r}")
        self.language, self.control, self.seed = language, control, seed
        loaded = load_model(model, str(device), language)
        asked = measures.replace(",", " ").split() if isinstance(measures, str) else measures or ()
        asked = MEASURES if "all" in asked else asked
        for name in asked:
            if name not in (*loaded.names, "saliency"):
                has = ", ".join(loaded.names)
                raise InputError(f"{name!r} is not a measure of this model; it has {has}")
        self.names = [n for n in dict.fromkeys([loaded.names[0], *asked]) if n in loaded.names]
        self.predict = partial(loaded.predict, names=self.names, language_model=language_model)

    def values(self, sentences: Sequence[Sequence[str]]) -> Values:
        """`saliency` and the measures, for each token."""
        chunks = list(in_chunks(map(list, sentences))) or [[]]
        parts = [token_values(chunk, self.names, self.predict) for chunk in chunks]
        values = {name: np.concatenate([part[name] for part in parts]) for name in self.names}
        if self.control:
            values = controlled(values, sentences, self.control, self.seed, self.language)
        sentence = np.arange(len(sentences)).repeat([len(tokens) for tokens in sentences])
        first = values[self.names[0]]
        shares = first / np.bincount(sentence, first).clip(min=1e-30)[sentence]
        rounded = {name: values[name].round(DECIMALS[name]) for name in values if name in DECIMALS}
        return {"saliency": shares, **rounded}

    def table(self, text: Text) -> pd.DataFrame:
        sentences = list(text.sentences)
        return pd.concat([text.rows(sentences), pd.DataFrame(self.values(sentences))], axis=1)
